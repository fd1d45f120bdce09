import { commandLine } from '../../common/shell-words.ts';
import type { RepoChange } from '../shared/ecosystem.ts';
import { filesByKey, firstFound, type LoosePlan, type RowRules } from '../shared/listed.ts';
import { listedRun } from './ecosystem/listed.ts';
import { byListedTests } from './ecosystem/version-gates.ts';

const PARSERS = `pytest pytest_options pytest_v2 django sympy seaborn matplotlib astroid flask marshmallow pvlib pyvista
  sqlfluff xarray pydicom requests pylint astropy scikit sphinx`;
const LOOSE_MINORS = [11, 12, 13, 10, 9];

export const rows: RowRules = {
  logFormats: { log: PARSERS.split(/\s+/) },
  variables(script) {
    // The script activates the environment for the tests, but not for the agent.
    const [, conda] = /^source (\/[\w./-]+)\/bin\/activate$/m.exec(script) ?? [];
    const [, environment] = /^conda activate ([\w.-]+)$/m.exec(script) ?? [];
    return {
      // Most scripts install the package again, and pip would wait long for a network.
      forScript: { PIP_RETRIES: '0' },
      forAgent: { ...(conda && environment && { PATH: `${conda}/envs/${environment}/bin:$PATH` }) },
    };
  },
  // unittest puts the class last, and JUnit XML names the module where pytest names the file.
  plainName: (name) => name.replace(/^(\w+) \(([\w.]+?)(?:\.\1)?\)$/, '$2.$1').replace(/\.py(?=::|$)/, ''),
  locator(snapshot) {
    const holding = filesByKey(
      snapshot,
      (file) => file.endsWith('.py'),
      (text, file) => [...dottedEndings(file), ...(text.match(/(?<=^def )test\w+/gm) ?? [])],
    );
    // unittest's `test_a (package.module.Class)`, the same as one dotted name, or a function alone.
    return (name) => {
      const parts = (/^\w+ \(([\w.]+)\)$/.exec(name)?.[1] ?? name.replace(/(::|\[).*/s, '')).split('.');
      const modules = parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join('.'));
      return firstFound(modules, holding).filter((file) => /test/i.test(file));
    };
  },
  loosePlan,
};

/** The names that a module has, by which folder is on the path. */
function dottedEndings(file: string): string[] {
  const parts = file.slice(0, -'.py'.length).split('/');
  return parts.map((_, start) => parts.slice(start).join('.'));
}

function loosePlan(repo: RepoChange): LoosePlan | undefined {
  const { files, options } = listedRun(repo);
  if (!files.some((file) => file.endsWith('.py'))) return undefined;
  const pytest = 'python3 -m pytest --rootdir=. --continue-on-collection-errors --junitxml="$REPORT"';
  const run = `${pytest} ${commandLine([...options, ...files.map((file) => `./${file}`)])}`;
  return {
    environment: {
      image: `python:3.${byListedTests(LOOSE_MINORS, [repo])[0]}-bookworm`,
      env: { PYTHONPATH: '$WORKSPACE/.lockstep/pytest' },
      setup: `python3 -c 'import pytest' || python3 -m pip install --target "$PYTHONPATH" pytest\n`,
    },
    suite: { name: repo.name, dir: repo.name, run, format: 'junit' },
    note: 'the repository declares no package, so only pytest is installed',
  };
}
