// Puts each checkout in place of its released copies. With the argument "prove", checks that this is so.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { closureOf, dependenciesOf, lookUp, manifestOf, packagesUnder } = require('./installed.cjs');

const { roots, checkouts, links, runners } = JSON.parse(fs.readFileSync(0, 'utf8'));
const homes = [...new Set([...roots, ...checkouts.map(({ dir }) => dir)])].map((dir) => path.resolve(dir));
const placeOf = ({ from, name }) => path.resolve(from, 'node_modules', name);

/** Every installed release of a checkout's package, with how its version compares with the base's. */
function releasedCopies() {
  const parts = (version) => (/^(\d+)\.(\d+)\.(\d+)/.exec(version) ?? []).slice(1).map(Number);
  return homes.flatMap(packagesUnder).flatMap((dir) => {
    const { name, version } = manifestOf(dir);
    const checkout = checkouts.find((each) => each.name === name);
    if (!checkout) return [];
    const [theirs, ours] = [parts(version), parts(checkout.version)];
    const differsAt = theirs.findIndex((part, index) => part !== ours[index]);
    const isOlder = differsAt >= 0 && theirs[differsAt] < ours[differsAt];
    // An earlier major version, where 0.x counts its minor versions as major.
    const isIncompatible = isOlder && differsAt <= ours.findIndex((part) => part > 0);
    const predatesChange = isOlder || (version === checkout.version && checkout.isReleased);
    return [{ dir, checkout, version, isIncompatible, predatesChange }];
  });
}

function symlink(target, place) {
  fs.rmSync(place, { recursive: true, force: true });
  fs.mkdirSync(path.dirname(place), { recursive: true });
  fs.symlinkSync(path.relative(path.dirname(place), path.resolve(target)), place);
}

/** Those that load this copy keep it, although a link is about to take its place. */
function moveAside(copy, dependants) {
  const name = copy.checkout.name;
  const loads = (dir) => dir !== copy.dir && dependenciesOf(dir).includes(name) && lookUp(dir, name) === copy.dir;
  for (const dependant of dependants.filter(loads)) {
    const place = path.join(dependant, 'node_modules', name);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    execFileSync('cp', ['-RP', copy.dir, place]);
  }
}

function link() {
  const ofRunner = homes.flatMap((home) => closureOf(home, runners));
  const places = links.map(placeOf);
  for (const copy of releasedCopies().filter(({ dir }) => fs.existsSync(dir))) {
    const isAlias = !copy.dir.endsWith(`/${copy.checkout.name}`);
    // The runner must go on working whatever a patch does to the checkout.
    const stays = copy.isIncompatible || (copy.predatesChange && (isAlias || ofRunner.includes(copy.dir)));
    if (!stays) symlink(copy.checkout.dir, copy.dir);
    else if (places.includes(copy.dir)) moveAside(copy, copy.isIncompatible ? homes.flatMap(packagesUnder) : ofRunner);
  }
  for (const each of links) {
    // A package that the change creates has no folder yet, so its links go where it will find them.
    const place = placeOf(fs.existsSync(each.from) ? each : { ...each, from: each.from.split('/')[0] });
    if (each.to === undefined) {
      fs.mkdirSync(place, { recursive: true });
      fs.writeFileSync(path.join(place, 'index.js'), '// An empty stand-in for a package that is in no registry.\n');
      continue;
    }
    symlink(each.to, place);
    const { bin = {} } = manifestOf(each.to);
    const modules = place.slice(0, -each.name.length);
    for (const [program, file] of Object.entries(typeof bin === 'string' ? { [each.name]: bin } : bin)) {
      symlink(path.join(each.to, file), path.join(modules, '.bin', path.basename(program)));
    }
  }
}

function loadedFrom(from, name) {
  try {
    return fs.realpathSync(createRequire(path.resolve(from, 'package.json')).resolve(name));
  } catch {
    // Not built yet, or only for import: the folder that Node comes to first decides.
    return lookUp(path.resolve(from), name);
  }
}

function prove() {
  const existing = links.filter(({ from, to }) => to !== undefined && fs.existsSync(from) && fs.existsSync(to));
  const faults = releasedCopies()
    .filter(({ predatesChange }) => !predatesChange)
    .map(({ dir, version }) => `${dir} is release ${version}, which may hold the change`);
  for (const { from, name, to } of existing) {
    const loaded = loadedFrom(from, name) ?? 'nowhere';
    const within = path.relative(fs.realpathSync(to), loaded);
    if (/^\.\.|(^|\/)node_modules\//.test(within)) faults.push(`${from} loads ${name} from ${loaded}, not from ${to}`);
    else console.log(`${from} loads ${name} from ${to}`);
  }
  for (const fault of faults) console.error(fault);
  process.exitCode = faults.length > 0 ? 1 : 0;
}

if (process.argv[2] === 'prove') prove();
else link();
