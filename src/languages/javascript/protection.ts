import path from 'node:path/posix';
import { looseJson, tableAt, textOf } from '../shared/loose.ts';
import { type Choices, captured, flagValues, type Protection, pathFrom, type Script } from '../shared/protection.ts';
import { JSON_FORMAT, settingsIn } from '../shared/runner-settings.ts';

const PACKAGE = /(^|\/)package\.json$/;
const CODE = /\.[cm]?[jt]sx?$/;
const RUNNER_KEYS = ['jest', 'mocha', 'tap', 'ava'];
const ENDINGS = ['', '.js', '.ts', '.cjs', '.mjs', '.cts', '.mts', '.jsx', '.tsx', '.json'];

const RELATIVE = /['"`]((?:\.\.?|<rootDir>)(?:\/[^'"`\n]{0,300})?)['"`]/g;
/** A file inside a package, or under an alias such as `@/`. */
const DEEP_IMPORT =
  /\b(?:from|import|require)\s?\(?\s?['"](?:@[\w.-]+\/)?[^./'"\n][^/'"\n]{0,200}(\/[^'"\n]{1,300})['"]/g;

/** Options that name code to load, as flags and as keys. */
const LOADING =
  'require|import|(experimental-)?loader|preload|file|spec|config|opts|options|extends|preset|projects|env-file|before|after|' +
  'node-?(option|arg|arguments)|setupFiles(AfterEnv)?|setupTestFrameworkScriptFile|(test-)?global-?(setup|teardown)|' +
  'transform|resolver|snapshot(Serializers|Resolver)|test(ResultsProcessor|Sequencer)|helpers?|requires';
/** These take the name of something built in, or a path. */
const CHOOSING = '(test-)?reporters?|(test)?environment|(test)?runner|ui';
const HOOK_OPTION = new RegExp(`^-*(${LOADING}|${CHOOSING}|r|c)$`, 'i');
const CHOICE_OPTION = new RegExp(`^-*(${CHOOSING})$`, 'i');

/** The files that Node or TypeScript could load for a path. */
function filesFor(target: string): string[] {
  const stems = [target, target.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'), `${target}/index`];
  return [...new Set(stems)].flatMap((stem) => ENDINGS.map((ending) => stem + ending));
}

function filesNamed(dir: string, name: string): string[] {
  return filesFor(pathFrom(dir, name.replace(/^<rootDir>/, '.')));
}

function hooksOfConfig(file: string, text: string): Choices[] {
  const isPackage = PACKAGE.test(file);
  if (!isPackage && !CODE.test(file) && !/(rc|\.(jsonc?|ya?ml|opts))$/.test(file)) return [];
  const settings = isPackage ? JSON.stringify(RUNNER_KEYS.map((key) => looseJson(text)[key])) : text;
  const hooks: Choices[] = [];
  // Some runners take a path from the configuration's folder, and some from where they were started.
  const dirs = [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index)).slice(isPackage ? -1 : 0);
  let option = '';
  for (const [, quote, word = '', colon] of settings.matchAll(/(['"`]?)([\w<>@.$/~-]+)(['"]?[ \t]*:)?/g)) {
    const isValue = (quote || !CODE.test(file)) && (!CHOICE_OPTION.test(option) || /[./]/.test(word));
    // A key that is a pattern, as under `transform`, belongs to the option before it.
    if (colon || /^--\w/.test(word)) option = /^[a-z-][\w-]*$/i.test(word) ? word : option;
    else if (isValue && HOOK_OPTION.test(option)) hooks.push(...dirs.map((dir) => filesNamed(dir, word)));
  }
  return hooks;
}

function hooksOfCommand(words: readonly string[], dir: string): Choices[] {
  const names = flagValues(words, HOOK_OPTION).flatMap((value) => value.split(','));
  const builtIn = flagValues(words, /^-R$/).concat(flagValues(words, CHOICE_OPTION));
  const hooks = names.filter((name) => /[./]/.test(name) || !builtIn.includes(name));
  // Vitest reads Vite's configuration where it has none of its own.
  if (words.some((word) => /(^|\/)vitest(\.mjs)?$/.test(word))) hooks.push('vite.config');
  return hooks.map((name) => filesNamed(dir, name));
}

const DIRECTORY_FLAG = /^(--prefix|--cwd|--dir|-C|-w|--workspace)$/;

async function scriptsOf(
  ...[[program = '', ...rest], from, read]: Parameters<NonNullable<Protection['scriptsOf']>>
): Promise<Script[]> {
  const runsMany = /^(run-[sp]|npm-run-all2?)$/.test(program);
  if (!runsMany && !/^(npm|pnpm|yarn|bun)$/.test(program) && !(program === 'node' && rest[0] === '--run')) return [];
  const [folder] = flagValues(rest, DIRECTORY_FLAG);
  let dir = pathFrom(from, folder ?? '.');
  while (dir.includes('/') && (await read(`${dir}/package.json`)) === undefined) dir = path.dirname(dir);
  const file = `${dir}/package.json`;
  const scripts = tableAt(looseJson((await read(file)) ?? '{}'), 'scripts');
  const operands = rest.filter((word) => word !== folder && !/^(-|run(-script)?$)/.test(word));
  const matching = (glob: string): string[] =>
    Object.keys(scripts).filter((name) =>
      glob.includes('*') ? name.startsWith(glob.split('*')[0] ?? '') : name === glob,
    );
  const names = runsMany ? operands.flatMap(matching) : matching((operands[0] ?? '').replace(/^t(st)?$/, 'test'));
  return names.flatMap((name) => {
    const chain = [`pre${name}`, name, `post${name}`];
    const rivals = { scripts: chain.filter((each) => scripts[each] === undefined) };
    return chain.flatMap((each) => {
      const text = textOf(scripts[each]);
      return text ? { file, name: each, text, dir, rivals } : [];
    });
  });
}

export const protection: Protection = {
  leftovers: ['node_modules/'],
  toolOutput: ['/coverage/'],
  installed: /(^|\/)node_modules(\/|$)/,
  standsIn: (file) => file === '.npmrc',
  collected: /(^|\/)(test-[^/]*|[^/]*[-_]test)\.[cm]?[jt]s$/,
  sharedFiles: [
    settingsIn(PACKAGE, JSON_FORMAT, [
      ...RUNNER_KEYS.map((key) => [key]),
      ...['pretest', 'test', 'posttest'].map((name) => ['scripts', name]),
    ]),
  ],
  loads(file, text) {
    const dir = path.dirname(file);
    if (PACKAGE.test(file)) {
      const { main = 'index', module, bin, exports, imports } = looseJson(text);
      const entries = captured(JSON.stringify([main, module, bin, exports, imports]), /[:,[]"([^"]+)"(?=[,}\]])/g);
      return entries.flatMap((entry) => filesNamed(dir, entry));
    }
    if (!CODE.test(file)) return [];
    const relative = captured(text, RELATIVE).flatMap((name) => filesNamed(dir, name));
    return [...relative, ...captured(text, DEEP_IMPORT).flatMap(filesFor)];
  },
  runners:
    /^(_?mocha|jest|vitest|ava|tape?|jasmine|lab|borp|uvu|brittle(-node)?|qunit|(node|tsx) (.* )?--test|(bun|deno|playwright) test)( |$)/,
  interpreters: /^(node|tsx|ts-node|bun|deno)$/,
  compilers: /^(tsc|esbuild|babel|swc|rollup)$/,
  hooksOfCommand,
  hooksOfConfig,
  scriptsOf,
};
