import { escaped } from '../../../common/text.ts';
import { type Module, textIn } from '../../shared/modules.ts';
import { nearbyTests } from '../../shared/nearby-tests.ts';
import { importsIn, isGoTest, testsIn } from './source.ts';

// To `go test`, all of a package's Ginkgo specs are one test, which passes only if each does.

const SPEC = /^\s*(?:ginkgo\.)?(?:It|Specify)\(\s*"([^"\\]+)"/;

export interface Specs {
  /** The tests that run them. */
  tests: string[];
  /** For the test binary. The last is the flag that asks for a report, less its value. */
  flags: string[];
}

/** The changed specs of a package, and the nearest. Undefined where none changed. */
export function nearbySpecs(module: Module, files: readonly string[], edited: readonly string[]): Specs | undefined {
  const changed = files.filter((file) => isGoTest(file) && edited.includes(file));
  const ginkgo = importsIn(module, changed).find((name) => /\/ginkgo(\/v\d+)?$/.test(name));
  const titles = (ginkgo ? changed : []).flatMap((file) => {
    const lines = textIn(module, file).split('\n');
    const { starts, kept } = nearbyTests(textIn(module, file, 'base'), textIn(module, file), SPEC);
    return starts.flatMap((line, index) => (kept.has(index) && SPEC.exec(lines[line - 1] ?? '')?.[1]) || []);
  });
  if (titles.length === 0) return undefined;
  const tests = files.filter(isGoTest).flatMap((file) => [...testsIn(textIn(module, file))]);
  return {
    tests: tests.filter(([, body]) => body.includes('RunSpecs')).map(([name]) => name),
    flags: [
      '-ginkgo.focus',
      `(${[...new Set(titles)].map(escaped).join('|')})$`,
      ginkgo?.endsWith('/ginkgo') ? '-ginkgo.reportFile' : '-ginkgo.junit-report',
    ],
  };
}
