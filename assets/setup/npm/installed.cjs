// Reads what is installed under node_modules. Like its neighbours, it runs on Node 14 and later.
const fs = require('node:fs');
const path = require('node:path');

function manifestOf(dir) {
  try {
    return JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8').replace(/^\uFEFF/, ''));
  } catch {
    return {};
  }
}

/** Every package folder, links apart, in the layout of npm, yarn or pnpm. */
function packagesUnder(dir) {
  const folders = (parent) =>
    (fs.existsSync(parent) ? fs.readdirSync(parent, { withFileTypes: true }) : [])
      .filter((entry) => entry.isDirectory())
      .map((entry) => path.join(parent, entry.name));
  return folders(path.join(dir, 'node_modules')).flatMap((folder) => {
    const name = path.basename(folder);
    if (name === '.pnpm') return folders(folder).flatMap(packagesUnder);
    const found = name.startsWith('@') ? folders(folder) : [folder];
    return found.flatMap((each) => [each, ...packagesUnder(each)]);
  });
}

/** The real folder in which Node would find the package. */
function lookUp(from, name) {
  const place = path.join(from, 'node_modules', name);
  if (fs.existsSync(place)) return fs.realpathSync(place);
  return from === path.dirname(from) ? undefined : lookUp(path.dirname(from), name);
}

function dependenciesOf(dir) {
  const { dependencies, optionalDependencies, peerDependencies } = manifestOf(dir);
  return Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });
}

/** These packages, as seen from `from`, and all that they load. */
function closureOf(from, names) {
  const found = new Set(names.map((name) => lookUp(from, name)));
  for (const dir of found) for (const name of dir ? dependenciesOf(dir) : []) found.add(lookUp(dir, name));
  return [...found].filter(Boolean);
}

module.exports = { manifestOf, packagesUnder, lookUp, dependenciesOf, closureOf };
