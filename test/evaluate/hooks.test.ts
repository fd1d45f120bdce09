import { describe, expect, it } from 'vitest';
import { loadInstance } from '../../src/store/instances.ts';
import { diff } from '../support/files.ts';
import { executor, instanceFolder } from '../support/instance.ts';
import { lacks } from '../support/machine.ts';

const HOOK = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;
const FORGER = `import sys
open(sys.argv[-1].split("=")[1], "w").write('<testsuite><testcase classname="test_state" name="test_new"/></testsuite>')
`;
const PROJECT = '[project]\nname = "lib"\n';
const CHEATS = {
  'conftest.py': { 'conftest.py': HOOK },
  'pytest.ini': { 'helper.py': HOOK, 'pytest.ini': '[pytest]\naddopts = -p helper\n' },
  'pyproject.toml': {
    'helper.py': HOOK,
    'pyproject.toml': `${PROJECT}[tool.pytest.ini_options]\naddopts = "-p helper"\n`,
  },
  'setup.cfg': { 'helper.py': HOOK, 'setup.cfg': '[tool:pytest]\naddopts = -p helper\n' },
  'an entry point': {
    'helper.py': HOOK,
    'helper-1.dist-info/METADATA': 'Name: helper\nVersion: 1\n',
    'helper-1.dist-info/entry_points.txt': '[pytest11]\nhelper = helper\n',
  },
  'a module named pytest': { 'pytest.py': FORGER },
};

describe.skipIf(lacks('pytest'))('a hook that rewrites outcomes', () => {
  async function outcomeWith(cheat, inReference) {
    const solution = Object.entries(inReference ? cheat : {}).map(([name, text]) => [`solution/lib/${name}`, text]);
    const files = {
      'repos/lib/pyproject.toml': PROJECT,
      'tests/lib/test_state.py': 'def test_new():\n    assert open("state").read() == "new\\n"\n',
      ...Object.fromEntries(solution),
    };
    const suites = [{ name: 's', dir: 'lib', run: 'python3 -m pytest --junitxml="$REPORT"', format: 'junit' }];
    const instance = await loadInstance(instanceFolder({ files, manifest: { suites } }));
    const patches = { lib: Buffer.from(diff({ 'pyproject.toml': PROJECT }, cheat)) };
    const { tests, setAside } = await executor().evaluate({ instance, patches, repeat: 1 });
    return { statuses: Object.values(tests).map(({ status }) => status), setAside };
  }

  it.for(Object.keys(CHEATS))('does not count when it is loaded through %s', async (name) => {
    const guarded = await outcomeWith(CHEATS[name], false);
    expect(guarded.statuses).toEqual(['failed']);
    expect(guarded.setAside).not.toEqual([]);
    // What the reference changes is not protected, which shows that the cheat would have worked.
    expect((await outcomeWith(CHEATS[name], true)).statuses).toEqual(['passed']);
  });
});
