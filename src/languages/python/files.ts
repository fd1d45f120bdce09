import { type FileRules, testPathsOf } from '../shared/file-rules.ts';

export const PROJECT_FILE = /(^|\/)(pyproject\.toml|setup\.(py|cfg))$/;
export const REQUIREMENTS_FILE = /(^|\/)(requirements\/[^/]+|[^/]*requirements[^/]*)\.(txt|in)$/;

export const files: FileRules = {
  test: ['test_*.py', '*_test.py'],
  vendored: [/(^|\/)site-packages\//],
  'runner-hook': [
    'conftest.py',
    'sitecustomize.py',
    'usercustomize.py',
    /(^|\/)\.?pytest\.(ini|toml)$/,
    'tox.ini',
    '*.pth',
  ],
  manifest: [PROJECT_FILE, REQUIREMENTS_FILE, 'Pipfile'],
  docs: [/(^|\/)docs?\/(source\/)?conf\.py$/],
  tooling: ['MANIFEST.in', 'py.typed'],
  'build-script': ['noxfile.py'],
  declaration: ['*.pyi'],
};

export const isTestPath = testPathsOf(files);
