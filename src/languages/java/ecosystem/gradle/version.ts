import type { RepoChange } from '../../../shared/ecosystem.ts';
import { type Toolchain, versionAt } from '../../../shared/toolchain.ts';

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

function wrapperOf({ head }: RepoChange): number[] {
  const major = /^distributionUrl=.*gradle-(\d+)/m.exec(
    head.text('gradle/wrapper/gradle-wrapper.properties') ?? '',
  )?.[1];
  return major ? [Number(major)] : [];
}

/** One Gradle builds all: the newest that a wrapper names. */
export function gradleFor(repos: readonly RepoChange[], date: Date): { image: string; toolchain: Toolchain } {
  const asked = repos.flatMap(wrapperOf);
  const major = Math.max(5, asked.length > 0 ? Math.max(...asked) : versionAt<number>(ADOPTED, date));
  const jdks = JDKS[major] ?? [25];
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
