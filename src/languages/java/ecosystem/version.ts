import { type Module, textIn } from '../../shared/modules.ts';
import { type Toolchain, versionAt } from '../../shared/toolchain.ts';

/** The long-term releases, each from when most projects built on it: a year after it came out. */
const ADOPTED = [
  [8, '2015-03-18'],
  [11, '2019-09-25'],
  [17, '2022-09-14'],
  [21, '2024-09-19'],
  [25, '2026-09-16'],
] as const;
const YEAR = 365 * 24 * 3600 * 1000;
const LEVEL =
  /<(?:release|source|target|[\w.-]*(?:compiler|javac?|jdk)[\w.-]*(?:release|source|target|version|level))>\s*(?:1\.)?(\d{1,2})\s*</gi;

/** The language levels that a POM asks for on any JDK. Those in profiles depend on the JDK. */
function levelsOf(module: Module): number[] {
  const pom = textIn(module, 'pom.xml').replace(/<!--.*?-->|<profiles>.*<\/profiles>/gs, '');
  return [...pom.matchAll(LEVEL)].map(([, level]) => Number(level)).filter((level) => level >= 5 && level < 40);
}

export function javaFor(modules: readonly Module[], date: Date): { image: string; toolchain: Toolchain } {
  const levels = modules.flatMap(levelsOf);
  const needed = Math.max(8, ...levels);
  const enough = ADOPTED.find(([major]) => major >= needed)?.[0] ?? needed;
  const major = Math.max(versionAt<number>(ADOPTED, date), enough);
  // Where no level is to be seen, a parent elsewhere sets it, and it may be as high as any.
  const oldest = levels.length > 0 ? needed : major;
  const newest = Math.max(major, versionAt<number>(ADOPTED, new Date(date.getTime() + YEAR)));
  return {
    image: `maven:3.9-eclipse-temurin-${major}`,
    toolchain: {
      name: 'java',
      command: 'mvn',
      fits: [
        String.raw`major=$(javac -version 2>&1 | sed -nE 's/^javac (1\.)?([0-9]+).*/\2/p')`,
        `[ "$major" -ge ${oldest} ] && [ "$major" -le ${newest} ]`,
        String.raw`mvn --batch-mode --version | grep -E 'Apache Maven 3\.(6\.3|[89]|1[0-9])'`,
      ].join(' && '),
      conda: [...new Set([major, newest, enough])].map((each) => `openjdk=${each} maven=3.9`),
    },
  };
}
