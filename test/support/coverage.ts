// Vitest's own coverage sees only its workers, and most tests start the command. This adds what those processes ran.
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { mergeProcessCovs } from '@bcoe/v8-coverage';
import v8 from '@vitest/coverage-v8';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** Makes the command that is compiled under `root` leave a record in `root/coverage` each time that it ends. */
export function recordCommand(root) {
  mkdirSync(path.join(root, 'coverage'));
  copyFileSync('test/support/coverage-recorder.js', path.join(root, 'recorder.js'));
  const main = path.join(root, 'dist/cli/main.js');
  for (const end of ['', '.map']) renameSync(`${main}${end}`, path.join(root, `dist/cli/recorded-main.js${end}`));
  writeFileSync(main, "import '../../recorder.js';\nawait import('./recorded-main.js');\n");
}

/** Gives the counts of each source file that the command loaded. */
async function* commandCoverage(provider, root) {
  let merged = { result: [] };
  for (const name of readdirSync(path.join(root, 'coverage'))) {
    merged = mergeProcessCovs([merged, readJson(path.join(root, 'coverage', name))]);
  }
  for (const { url, functions } of merged.result) {
    const file = fileURLToPath(url);
    if (!existsSync(`${file}.map`)) continue;
    const map = readJson(`${file}.map`);
    map.sources = map.sources.map((source) => new URL(source, url).href);
    yield* Object.values(await provider.remapCoverage(url, 0, { code: readFileSync(file, 'utf8'), map }, functions));
  }
}

const startOf = (item) => JSON.stringify((item.loc ?? item).start);

/**
 * Istanbul merges by exact place, on which tsc and Vite disagree, so it would list most statements twice. Both give a
 * file's items in one order. Where they do not give as many, only those that start at one place are paired.
 */
function addCounts(total, more) {
  for (const [places, counts] of Object.entries({ statementMap: 's', fnMap: 'f', branchMap: 'b' })) {
    const [ours, theirs] = [Object.entries(total[places]), Object.entries(more[places])];
    for (const [at, [key, item]] of ours.entries()) {
      const pair =
        ours.length === theirs.length ? theirs[at] : theirs.find(([, each]) => startOf(each) === startOf(item));
      if (!pair) continue;
      const [had, added] = [total[counts][key], more[counts][pair[0]]];
      total[counts][key] = Array.isArray(had) ? had.map((count, arm) => count + (added[arm] ?? 0)) : had + added;
    }
  }
}

export default {
  ...v8,
  async getProvider() {
    const provider = await v8.getProvider();
    const ofWorkers = provider.generateCoverage.bind(provider);
    provider.generateCoverage = async () => {
      // With this, files that no worker loaded are listed too, even when only some tests ran.
      const coverage = await ofWorkers({ allTestsRun: true });
      const { temporaryRoot } = provider.ctx.getRootProject().getProvidedContext();
      for await (const file of commandCoverage(provider, temporaryRoot)) {
        addCounts(coverage.fileCoverageFor(file.path), file);
      }
      return coverage;
    };
    return provider;
  },
};
