// Installs third-party packages as of a date, and leaves every file of the checkouts as it was.
const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { closureOf, manifestOf } = require('./installed.cjs');

const { before, installations } = JSON.parse(fs.readFileSync(0, 'utf8'));
const SECTIONS = ['dependencies', 'optionalDependencies', 'devDependencies', 'peerDependencies'];
const LOCKS = ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml'];
const ALSO_WRITTEN = ['pnpm-workspace.yaml', '.yarnrc.yml', '.yarn/install-state.gz'];
const warn = (text) => console.error(`lockstep: warning: ${text}`);
const remove = (file) => fs.rmSync(file, { recursive: true, force: true });

// Caches hold releases of the changed repositories, so none may outlive this script.
const temporary = fs.mkdtempSync(path.join(os.tmpdir(), 'npm-'));
process.on('exit', () => remove(temporary));
/** @type {NodeJS.ProcessEnv} */
const env = {
  ...process.env,
  NODE_ENV: 'development',
  XDG_CACHE_HOME: temporary,
  XDG_DATA_HOME: temporary,
  GIT_TERMINAL_PROMPT: '0',
  npm_config_cache: path.join(temporary, 'npm'),
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_engine_strict: 'false',
  npm_config_loglevel: 'error',
  npm_config_update_notifier: 'false',
  npm_config_fetch_retry_mintimeout: '2000',
  npm_config_fetch_retry_maxtimeout: '10000',
  npm_config_nodedir: path.resolve(process.execPath, '../..'),
};

/** What the registry lacks: a whole package as NAME, and a range that has no release by the date as NAME@RANGE. */
const lacking = new Set();

/** @param {string} errors */
function noteLacking(errors) {
  const [, address = ''] = /404 .*GET (\S+)/.exec(errors) ?? [];
  // A tarball's address has /-/ in it, and another version of that package may exist.
  if (address && !address.includes('/-/')) lacking.add(path.basename(address).replace(/%2f/i, '/'));
  const [, wanted] = /No matching version found for (.+) with a date before/.exec(errors) ?? [];
  if (wanted) lacking.add(wanted);
  const [, unreleased] = /No versions available for (\S+)/.exec(errors) ?? [];
  if (unreleased) lacking.add(`${unreleased}@*`);
}

/** Spares resolving the whole tree, only to fail as the attempt before did. */
function refuseLacking(folder, manifest, isDated) {
  for (const [name, range] of Object.entries({ ...manifest.dependencies, ...manifest.devDependencies })) {
    const isLacking = lacking.has(name) || (isDated && [range, '*'].some((each) => lacking.has(`${name}@${each}`)));
    if (isLacking && !manifest.optionalDependencies?.[name])
      throw new Error(`${folder} needs ${name}@${range}, which the registry does not have.`);
  }
}

function run(dir, [program, ...args], options = {}) {
  console.log(`${path.relative('.', dir)}$ ${[path.basename(program), ...args].join(' ')}`);
  const { status, stderr } = spawnSync(program, args, {
    cwd: dir,
    stdio: ['ignore', 1, 'pipe'],
    maxBuffer: 256 * 1024 * 1024,
    ...options,
    env: { ...env, ...options.env },
  });
  if (stderr?.length) console.error(String(stderr).trimEnd());
  if (status !== 0) noteLacking(String(stderr));
  return status === 0;
}

function output(args) {
  return spawnSync(args[0], args.slice(1), { cwd: temporary, env, encoding: 'utf8' }).stdout ?? '';
}

function installTool(prefix, spec) {
  return run(temporary, ['npm', 'install', '--global', '--force', '--ignore-scripts', '--prefix', prefix, spec]);
}

/** Workspaces and overrides came with npm 7 and 8. */
function modernNpm() {
  const shared = path.resolve(__dirname, '../toolchains/npm/tool/bin/npm');
  if (fs.existsSync(shared)) return shared;
  const isOld = Number.parseInt(output(['npm', '--version']), 10) < 8;
  return isOld && sharingDownloads([], () => installTool(temporary, 'npm@8')) ? path.join(temporary, 'bin/npm') : 'npm';
}
const npm = modernNpm();

/** The shared downloads need HTTPS and a sound certificate. Through a proxy, npm cannot check one for an IP address. */
function canShareDownloads(dirs) {
  const files = [process.env.NPM_CONFIG_USERCONFIG, ...dirs.map((dir) => path.join(dir, '.npmrc'))];
  const settings = [
    ...files.map((file) => (file && fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '')),
    ...Object.entries(process.env).map((variable) => variable.join('=')),
  ];
  return !/registry(_server)?\s*=\s*"?(http:|https:\/\/[\d.]+[:/])|strict.ssl\s*=\s*false|^\s*cafile\s*=/im.test(
    settings.join('\n'),
  );
}

/** Only for the package managers: an install script's own client may not trust Lockstep's certificate. */
function sharingDownloads(dirs, action) {
  const { LOCKSTEP_DOWNLOADS: proxy } = process.env;
  const isShared = proxy && canShareDownloads(dirs);
  // Without the proxy, a project's own `cafile` holds.
  env.npm_config_cafile = isShared ? process.env.npm_config_cafile : undefined;
  if (!isShared) return action();
  const own = { https_proxy: env.https_proxy, HTTPS_PROXY: env.HTTPS_PROXY, YARN_HTTPS_PROXY: env.YARN_HTTPS_PROXY };
  for (const name of Object.keys(own)) env[name] = proxy.replace('//now:', `//${before.slice(0, 10)}:`);
  try {
    return action();
  } finally {
    Object.assign(env, own);
  }
}

function editManifest(dir, edit, change) {
  const manifest = manifestOf(dir);
  for (const section of SECTIONS) for (const name of edit.drop) delete manifest[section]?.[name];
  for (const field of [manifest.overrides, manifest.resolutions]) for (const name of edit.drop) delete field?.[name];
  for (const [name, range] of Object.entries(edit.set)) {
    const sections = SECTIONS.filter((section) => manifest[section]?.[name] !== undefined);
    for (const section of sections.length > 0 ? sections : ['dependencies']) {
      manifest[section] = { ...manifest[section], [name]: range };
    }
    delete manifest.overrides?.[name];
  }
  for (const field of ['scripts', 'engines', 'devEngines', 'packageManager']) delete manifest[field];
  change?.(manifest);
  fs.writeFileSync(path.join(dir, 'package.json'), JSON.stringify(manifest, null, 2));
}

/** Neither pnpm nor yarn can install as of a date, so what their lock file lacks is pinned by npm. */
function pinned(ranges) {
  const pin = ([name, range]) => {
    const packed = output([
      npm,
      'pack',
      '--dry-run',
      '--json',
      '--ignore-scripts',
      `--before=${before}`,
      '--',
      `${name}@${range}`,
    ]);
    return [name, (!/[:/]/.test(range) && /"version": "([^"]+)"/.exec(packed)?.[1]) || range];
  };
  return Object.fromEntries(Object.entries(ranges).map(pin));
}

function withOwnManager({ dir, manager: [program, spec], manifests }) {
  if (!installTool(path.join(__dirname, 'managers'), spec)) return false;
  for (const [folder, edit] of Object.entries(manifests)) editManifest(folder, { ...edit, set: pinned(edit.set) });
  const command = [path.join(__dirname, 'managers/bin', program), 'install'];
  const registry = output([npm, 'config', 'get', 'registry']).trim();
  if (program === 'pnpm') {
    const store = ['--store-dir', path.join(temporary, 'pnpm'), '--package-import-method=copy'];
    const lenient = ['--no-frozen-lockfile', '--config.strict-peer-dependencies=false'];
    return run(dir, [...command, '--ignore-scripts', ...lenient, ...store], { env: { CI: 'true' } });
  }
  const cache = { YARN_CACHE_FOLDER: path.join(temporary, 'yarn') };
  if (spec === 'yarn@1') {
    const flags = ['--ignore-scripts', '--ignore-engines', '--non-interactive', '--registry', registry];
    // Its lock file names yarn's own mirror in every URL, which would bypass the registry that is configured.
    const lock = path.join(dir, 'yarn.lock');
    fs.writeFileSync(
      lock,
      fs
        .readFileSync(lock, 'utf8')
        .replace(/https?:\/\/registry\.(yarnpkg|npmjs)\.\w+\//g, registry.replace(/\/?$/, '/')),
    );
    return run(dir, [...command, ...flags], { env: cache });
  }
  const settings = {
    YARN_NODE_LINKER: 'node-modules',
    YARN_ENABLE_SCRIPTS: 'false',
    YARN_ENABLE_TELEMETRY: 'false',
    YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
    YARN_GLOBAL_FOLDER: path.join(temporary, 'yarn-global'),
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_UNSAFE_HTTP_WHITELIST: new URL(registry).hostname,
  };
  return run(dir, command, { env: { ...cache, ...settings } });
}

function withNpm({ dir, manifests, needed }, { locked = false, lean = false, flags }) {
  const active = Object.entries(manifests).filter(([, edit]) => !edit.isIdle);
  const members = active.map(([folder]) => path.relative(dir, folder)).filter(Boolean);
  for (const [folder, edit] of active) {
    editManifest(folder, { ...edit, set: { ...edit.plain, ...edit.set } }, (manifest) => {
      manifest.workspaces = folder === dir && members.length > 0 ? members : undefined;
      const unused = Object.keys(manifest.devDependencies ?? {}).filter((name) => !needed.includes(name));
      for (const name of lean ? unused : []) delete manifest.devDependencies[name];
      // A lock file may give a package an address of its own.
      if (!locked) refuseLacking(folder, manifest, flags.includes(`--before=${before}`));
    });
  }
  for (const name of locked ? [] : LOCKS) remove(path.join(dir, name));
  // An old lock file makes npm look up every entry, those that we have just dropped too.
  const lock = path.join(dir, 'package-lock.json');
  // npm 12 no longer reads a shrinkwrap file, which older ones preferred.
  const shrinkwrap = path.join(dir, 'npm-shrinkwrap.json');
  if (fs.existsSync(shrinkwrap)) fs.renameSync(shrinkwrap, lock);
  if (fs.existsSync(lock)) forget(lock, manifests[dir].drop);
  return run(dir, [
    npm,
    'install',
    '--ignore-scripts',
    '--include=dev',
    '--no-save',
    `--package-lock=${locked}`,
    ...flags,
  ]);
}

function forget(file, names) {
  const lock = JSON.parse(fs.readFileSync(file, 'utf8'));
  for (const name of names) {
    delete lock.dependencies?.[name];
    delete lock.packages?.[`node_modules/${name}`];
  }
  fs.writeFileSync(file, JSON.stringify(lock));
}

/** From the most faithful to the least, each with what is lost by coming to it. */
function attemptsFor(installation) {
  const dated = `--before=${before}`;
  // Before npm 7, peers were not installed.
  const peers = before < '2021-02' ? '--legacy-peer-deps' : '--force';
  const lenient = [dated, '--legacy-peer-deps', '--force'];
  const isLocked = LOCKS.some((name) => fs.existsSync(path.join(installation.dir, name)));
  const attempt = (options, loss) => ({ install: () => withNpm(installation, options), loss });
  const ignoring = attempt({ flags: lenient }, 'its lock file, if any, and its peer dependencies were ignored');
  // With no lock and no peers to ignore, it would ask for the same packages again.
  const isInVain = () => lacking.size > 0 && !isLocked && peers === '--legacy-peer-deps';
  return [
    installation.manager && { install: () => withOwnManager(installation) },
    attempt(
      { locked: isLocked, flags: [dated, peers] },
      installation.manager && 'npm was used in place of its own manager',
    ),
    { ...ignoring, install: () => !isInVain() && ignoring.install() },
    attempt(
      { lean: true, flags: lenient },
      'only the development dependencies that its tests and build name were installed',
    ),
    attempt(
      { lean: true, flags: lenient.slice(1) },
      `its packages are the newest, not those of ${before.slice(0, 10)}`,
    ),
  ].filter(Boolean);
}

function keepingFiles({ dir, manifests }, action) {
  const files = [
    ...Object.keys(manifests).map((folder) => path.join(folder, 'package.json')),
    ...[...LOCKS, ...ALSO_WRITTEN].map((name) => path.join(dir, name)),
  ];
  const saved = files.map((file) => [file, fs.existsSync(file) && fs.readFileSync(file)]);
  try {
    return action();
  } catch (error) {
    console.error(error.message);
    return false;
  } finally {
    for (const [file, content] of saved) content ? fs.writeFileSync(file, content) : remove(file);
  }
}

/** Most install scripts fetch a browser or add git hooks, so only those of the packages in use are run. */
function runInstallScripts({ manifests, needed }) {
  const used = new Set(Object.keys(manifests).flatMap((folder) => closureOf(path.resolve(folder), needed)));
  for (const dir of [...used].filter((each) => each.includes('/node_modules/')).reverse()) {
    const { name, scripts = {} } = manifestOf(dir);
    const hooks = ['preinstall', 'install', 'postinstall'].filter((hook) => scripts[hook]);
    const commands = hooks.map((hook) => [npm, 'run', '--ignore-scripts', hook]);
    if (!scripts.install && fs.existsSync(path.join(dir, 'binding.gyp')))
      commands.push([npm, 'exec', '-c', 'node-gyp rebuild']);
    if (!commands.every((command) => run(dir, command, { timeout: 600_000 })))
      warn(`the install script of ${name} failed`);
  }
}

function installOne(installation) {
  lacking.clear();
  const done = attemptsFor(installation).find(({ install }, index) => {
    for (const folder of index > 0 ? Object.keys(installation.manifests) : [])
      remove(path.join(folder, 'node_modules'));
    return sharingDownloads([installation.dir], () => keepingFiles(installation, install));
  });
  if (!done) {
    console.error(`The dependencies of ${installation.dir} could not be installed.`);
    process.exit(1);
  }
  if (done.loss) warn(`${installation.dir} did not install as it is, so ${done.loss}`);
  runInstallScripts(installation);
}

/** Gives its status and its errors, which are held back so that warnings keep their order. */
function installApart(installation) {
  const child = spawn(process.execPath, [__filename], { stdio: ['pipe', 1, 'pipe'] });
  const errors = [];
  child.stderr?.on('data', (chunk) => errors.push(chunk));
  child.stdin?.end(JSON.stringify({ before, installations: [installation] }));
  return new Promise((resolve) => child.on('close', (status) => resolve({ status, errors: Buffer.concat(errors) })));
}

/** Other managers share one folder, and a package inside another finds that one's modules. */
function areIndependent() {
  const isInside = ({ dir }) => installations.some((other) => dir.startsWith(`${other.dir}/`));
  return installations.length > 1 && !installations.some((each) => each.manager || isInside(each));
}

async function main() {
  if (!areIndependent()) return installations.forEach(installOne);
  for (const running of installations.map(installApart)) {
    const { status, errors } = await running;
    process.stderr.write(errors);
    if (status !== 0) process.exitCode = 1;
  }
}

void main();
