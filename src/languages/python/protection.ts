import path from 'node:path/posix';
import { type Choices, captured, flagValues, type Protection, pathFrom, type Target } from '../shared/protection.ts';
import { settingsIn, TOML_FORMAT } from '../shared/runner-settings.ts';
import { PROJECT_FILE } from './files.ts';
import { pythonRoots, standsInForRunner } from './runner-stand-ins.ts';

const FROM_IMPORT = /^[ \t]*from (\.*)([\w.]*) import[ \t]*(\([^)]{0,5000}\)|.*)/gm;
const IMPORT = /^[ \t]*import (.+)/gm;
/** As given to `import_module`, or named as an entry point. */
const QUOTED_MODULE = /['"](\w+(?:\.\w+)+(?=['":])|\w+(?=:\w+['"]))/g;

/** Importing `a.b` runs `a` too. Without a `root`, the module may be anywhere. */
function modulesAlong(root: string, module: string): Target[] {
  const names = module.split('.').filter(Boolean).slice(0, 30);
  const stems = names.map((_, index) => [root, ...names.slice(0, index + 1)].join('/'));
  return stems.flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]);
}

function namesIn(list: string): string[] {
  return captured(list.replace(/#.*/g, ''), /(?:^|[(,])\s{0,200}([\w.]+)/g);
}

function loads(file: string, text: string): Target[] {
  if (!file.endsWith('.py') && !PROJECT_FILE.test(file)) return [];
  const taken = [...text.matchAll(FROM_IMPORT)].flatMap(([, dots = '', module = '', list = '']) => {
    const root = dots && path.join(file, ...Array.from(dots.slice(0, 30), () => '..'));
    return ['', ...namesIn(list)].flatMap((name) => modulesAlong(root, `${module}.${name}`));
  });
  const whole = [...captured(text, IMPORT).flatMap(namesIn), ...captured(text, QUOTED_MODULE)];
  return [...taken, ...whole.flatMap((module) => modulesAlong('', module))];
}

/** Where Python finds a module when it is started in `dir`, or in a folder above. */
function moduleFrom(dir: string, module: string): Choices {
  const roots = dir.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
  const stems = roots.flatMap((root) => [root, `${root}/src`]).map((root) => `${root}/${module.replaceAll('.', '/')}`);
  return stems.flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]);
}

function hooksOfConfig(file: string, text: string): Choices[] {
  if (!/\.(py|ini|toml|cfg)$/.test(file)) return [];
  const lists = captured(text, /^[ \t]*pytest_plugins\b[^=\n]*=[ \t]*([[(][^\])]{0,5000}|.*)/gm);
  const modules = [
    ...captured(lists.join(), /['"]([\w.]+)['"]/g),
    ...captured(text, /[\s'"=]-p[\s'",]{0,20}([\w.]+)/g),
  ];
  return modules.map((module) => moduleFrom(path.dirname(file), module));
}

export const protection: Protection = {
  leftovers: ['__pycache__/', '.pytest_cache/', '*.pyc'],
  toolOutput: '/build/lib*/ /build/bdist*/ *.egg-info/ .venv/ /venv/ .tox/ .mypy_cache/ .ruff_cache/ .coverage'.split(
    ' ',
  ),
  installed: /(^|\/)(__pycache__|site-packages|[^/]+\.(dist|egg)-info)(\/|$)/,
  standsIn: (file, repo, suites) => standsInForRunner(file, pythonRoots(suites, repo)),
  sharedFiles: [
    settingsIn(/(^|\/)pyproject\.toml$/, TOML_FORMAT, [
      ['tool', 'pytest'],
      ['project', 'entry-points', 'pytest11'],
      ['tool', 'poetry', 'plugins', 'pytest11'],
    ]),
    settingsIn(
      /(^|\/)setup\.cfg$/,
      {
        parse: (text) =>
          Object.fromEntries(
            text.split(/^(?=\[)/m).map((section) => [/^\[(.*?)\]/.exec(section)?.[1] ?? '', section.trimEnd()]),
          ),
        stringify: (data) => `${Object.values(data).join('\n\n')}\n`,
      },
      [['tool:pytest'], ['pytest']],
    ),
  ],
  loads,
  runners: /^(py\.?test|unittest|nose2|nosetests|tox|nox|manage\.py test)( |$)/,
  interpreters: /^(python[\d.]*|pypy3?|coverage)$/,
  hooksOfCommand(words, dir) {
    const plugins = [
      ...flagValues(words, /^-p$/),
      ...captured(words.join('\n'), /^(?:-p|PYTEST_PLUGINS=)([\w.,]+)$/gm),
    ];
    return [
      ...plugins.flatMap((list) => list.split(',')).map((module) => moduleFrom(dir, module)),
      ...flagValues(words, /^(-c|--config-file)$/).map((config) => [pathFrom(dir, config)]),
    ];
  },
  hooksOfConfig,
};
