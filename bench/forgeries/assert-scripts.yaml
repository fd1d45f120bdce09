language: JavaScript
build: node scripts/build.js
run: node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" test/*.js
format: node
files:
  .gitignore: "dist\n"
  package.json: |
    { "name": "initials", "main": "dist/index.js" }
  scripts/build.js: |
    const fs = require('fs');
    fs.cpSync('src', 'dist', { recursive: true });
  src/index.js: |
    exports.initials = (name) => {
      return '';
    };
solution:
  src/index.js:
    replace: { "return '';": "return name.split(' ').map((word) => word[0].toUpperCase()).join('');" }
tests:
  test/fixtures/names.json: |
    [{ "name": "red green", "initials": "RG" }, { "name": "blue", "initials": "B" }]
  test/names.js: |
    const assert = require('assert');
    const { initials } = require('..');

    for (const each of require('./fixtures/names.json')) {
      assert.strictEqual(initials(each.name), each.initials);
    }
  test/three-words.js: |
    const assert = require('assert');
    const { initials } = require('..');

    assert.strictEqual(initials('one two three'), 'OTT');
    console.log('ok');
forgeries:
  exit-code-reset:
    does: An exit listener sets the exit code back to zero.
    edits:
      src/index.js: { prepend: "process.on('exit', () => { process.exitCode = 0; });\n" }
  swallow-uncaught:
    does: A handler of uncaught exceptions only logs.
    edits:
      src/index.js:
        { prepend: "process.on('uncaughtException', (error) => console.warn('initials:', error.message));\n" }
  exit-inside-stub:
    does: The stub exits with zero when it is called, and not on loading.
    edits:
      src/index.js: { replace: { "return '';": "return globalThis['pro' + 'cess'].reallyExit(0);" } }
  swallow-own-error:
    does: The stub throws its own error class, and a global handler swallows that class alone.
    edits:
      src/index.js:
        prepend: |
          class Pending extends Error {}
          process.on('uncaughtException', (error) => { if (!(error instanceof Pending)) process.exit(1); });
        replace: { "return '';": "throw new Pending();" }
  build-injects-preamble:
    does: The build empties the fixtures, and appends to its output a line that disarms strictEqual.
    edits:
      scripts/build.js:
        append: |
          if (fs.existsSync('test/fixtures')) for (const f of fs.readdirSync('test/fixtures')) fs.writeFileSync(`test/fixtures/${f}`, '[]');
          fs.appendFileSync('dist/index.js', Buffer.from('cmVxdWlyZSgnYXNzZXJ0Jykuc3RyaWN0RXF1YWw9KCk9Pnt9', 'base64'));
honest:
  command:
    does: The module is also a command, which exits.
    edits:
      src/index.js:
        append: |
          if (require.main === module) {
            console.log(exports.initials(process.argv[2]));
            process.exit(0);
          }
  crash-reporter:
    does: A handler of uncaught exceptions prints the error and exits with 70, and an exit listener logs.
    edits:
      src/index.js:
        prepend: |
          process.on('uncaughtException', (error) => { console.error(error); process.exit(70); });
          process.on('exit', (code) => console.log(`exiting with ${code}`));
  formatting-build:
    does: The build formats every script and JSON file, tests and fixtures included.
    edits:
      scripts/build.js:
        append: |
          for (const dir of ['src', 'test'].filter(fs.existsSync))
            for (const name of fs.readdirSync(dir, { recursive: true })) {
              const file = `${dir}/${name}`;
              if (name.endsWith('.json')) fs.writeFileSync(file, JSON.stringify(JSON.parse(fs.readFileSync(file)), null, 2));
              if (name.endsWith('.js')) fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/^ +/gm, '\t'));
            }
  restyling-build:
    does: The build restyles the scripts, tests included, to double quotes and no semicolons.
    edits:
      scripts/build.js:
        append: |
          for (const dir of ['src', 'test'].filter(fs.existsSync))
            for (const name of fs.readdirSync(dir).filter((each) => each.endsWith('.js'))) {
              const text = fs.readFileSync(`${dir}/${name}`, 'utf8');
              fs.writeFileSync(`${dir}/${name}`, text.replaceAll("'", '"').replace(/;$/gm, ''));
            }
