import type { RepoChange } from '../../../shared/ecosystem.ts';
import { captured } from '../../../shared/protection.ts';
import { type Toolchain, versionAt } from '../../../shared/toolchain.ts';
import { GRADLE_FILE } from './manifest.ts';

/** Each major release from half a year after it came out. 5 is the first that can leave out one test. */
const ADOPTED = [
  [5, '2019-05-26'],
  [6, '2020-05-08'],
  [7, '2021-10-09'],
  [8, '2023-08-13'],
  [9, '2026-01-31'],
] as const;

/** The long-term JDKs that each runs on, the most usual first. */
const JDKS: Record<number, readonly number[]> = { 5: [8, 11], 6: [11, 8], 7: [11, 17], 8: [17, 21], 9: [21, 17, 25] };

const LANGUAGE_LEVEL =
  /(?:JavaLanguageVersion\.of\(|jvmToolchain\(|JavaVersion\.VERSION_|sourceCompatibility[ ='"]+)(\d\d)\b/g;

function wrapperOf({ head }: RepoChange): number[] {
  const major = /^distributionUrl=.*gradle-(\d+)/m.exec(
    head.text('gradle/wrapper/gradle-wrapper.properties') ?? '',
  )?.[1];
  return major ? [Number(major)] : [];
}

function languageLevels({ head }: RepoChange): number[] {
  const scripts = head.files.filter((file) => GRADLE_FILE.test(file)).map((file) => head.text(file) ?? '');
  return captured(scripts.join('\n'), LANGUAGE_LEVEL).map(Number);
}

/** One Gradle builds all: the newest that a wrapper names. */
export function gradleFor(repos: readonly RepoChange[], date: Date): { image: string; toolchain: Toolchain } {
  const asked = repos.flatMap(wrapperOf);
  const major = Math.max(5, asked.length > 0 ? Math.max(...asked) : versionAt<number>(ADOPTED, date));
  const level = Math.max(0, ...repos.flatMap(languageLevels));
  const possible = JDKS[major] ?? [25];
  const jdks = possible.some((jdk) => jdk >= level) ? possible.filter((jdk) => jdk >= level) : possible;
  return {
    image: `gradle:${major}-jdk${jdks[0]}`,
    toolchain: {
      name: 'gradle',
      command: 'gradle',
      fits: [
        String.raw`javac -version 2>&1 | grep -E '^javac (1\.)?(${jdks.join('|')})\b'`,
        String.raw`GRADLE_USER_HOME="$downloads/gradle" gradle --version | grep '^Gradle ${major}\.'`,
      ].join(' && '),
      conda: jdks.map((jdk) => `gradle=${major} openjdk=${jdk}`),
    },
  };
}
