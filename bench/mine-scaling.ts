// How the cost of mining clones grows with their history: npx tsx bench/mine-scaling.ts [COMMITS...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { mine } from '../src/mine/mine.ts';

const RELEASE_EVERY = 10;
const FILES = 50;

/** Every commit adds a function. The application bumps the library at each release, and calls one new function. */
function makeRepository(dir: string, name: 'lib' | 'app', commits: number): string {
  const data = (text: string): string => `data ${text.length}\n${text}\n`;
  const stream = Array.from({ length: commits }, (_, index) => {
    const version = `1.${Math.floor(index / RELEASE_EVERY)}.0`;
    const isRelease = index % RELEASE_EVERY === 0;
    const manifest = name === 'lib' ? { name, version } : { name, dependencies: { lib: `^${version}` } };
    const call = name === 'app' && isRelease ? `lib.libFeatureNumber${index - 3}();` : '';
    const files = {
      [`src/f${index % FILES}.js`]: `function ${name}FeatureNumber${index}() { ${call} }\n`,
      [`test/f${index % FILES}.js`]: `check(${index});\n`,
      ...(isRelease && { 'package.json': JSON.stringify(manifest) }),
    };
    const time = 1e9 + index * 21_600 + (name === 'app' ? 3600 : 0);
    return [
      `commit refs/heads/main\ncommitter dev${index % 7} <dev${index % 7}@example.invalid> ${time} +0000\n`,
      data(`Handle case${name}${index} (#${index + 1})`),
      ...Object.entries(files).map(([file, text]) => `M 100644 inline ${file}\n${data(text)}`),
      isRelease && name === 'lib' ? `reset refs/tags/v${version}\nfrom refs/heads/main\n` : '',
    ].join('');
  });
  const gitDir = path.join(dir, name);
  execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=main', gitDir]);
  execFileSync('git', ['-C', gitDir, 'fast-import', '--quiet'], { input: stream.join('') });
  execFileSync('git', ['-C', gitDir, 'gc', '--quiet']);
  return `bench/${name}=${gitDir}`;
}

for (const commits of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2000, 20_000]) {
  const dir = mkdtempSync(path.join(tmpdir(), 'lockstep-bench-'));
  try {
    const clones = (['lib', 'app'] as const).map((name) => makeRepository(dir, name, commits / 2));
    const [started, cpu] = [performance.now(), process.cpuUsage()];
    const { candidates } = await mine({ clones });
    const { user, system } = process.cpuUsage(cpu);
    const seconds = `${((performance.now() - started) / 1000).toFixed(1)} s (${((user + system) / 1e6).toFixed(1)} s of CPU outside git)`;
    console.log(
      `${commits} commits: ${seconds}, ${Math.round(process.resourceUsage().maxRSS / 1024)} MB, ${candidates.length} candidates`,
    );
  } finally {
    rmSync(dir, { recursive: true });
  }
}
