#!/bin/sh
# make-clones.sh DIR: makes the two repositories of docs/walkthrough.md in DIR, each with one merged pull request.
set -eu
mkdir "${1:?name a new folder}"
cd "$1"

# The history is the same whatever your own git settings are.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=Example GIT_AUTHOR_EMAIL=example@example.com
export GIT_COMMITTER_NAME=Example GIT_COMMITTER_EMAIL=example@example.com

start() {
  git init --quiet --initial-branch main "$1"
  cd "$1"
  git remote add origin "https://github.com/acme/$1"
  mkdir test
}

# manifest NAME VERSION [DEPENDENCY]
manifest() {
  cat >package.json <<END
{
  "name": "@acme/$1",
  "version": "$2",
  "scripts": { "test": "node --test" },
  "dependencies": {${3:-}}
}
END
}

commit() {
  git add --all
  git commit --quiet --message "$1"
}

# merge NUMBER TITLE DESCRIPTION: lands what has been edited, as GitHub's merge button does.
merge() {
  git switch --quiet --create "pull-$1"
  commit "$2

$3"
  git switch --quiet main
  git merge --quiet --no-ff "pull-$1" --message "Merge pull request #$1 from acme/pull-$1

$2"
}

# A library that reads cookies.
start wire
manifest wire 1.0.0
cat >index.js <<'END'
exports.parseCookie = (text) => {
  const [name, value] = text.trim().split('=');
  return { name, value };
};
END
cat >test/wire.test.js <<'END'
const assert = require('node:assert');
const test = require('node:test');
const wire = require('..');

test('reads a cookie', () => {
  assert.deepStrictEqual(wire.parseCookie('a=1'), { name: 'a', value: '1' });
});
END
commit 'Read a cookie'
git tag v1.0.0

manifest wire 1.1.0
cat >>index.js <<'END'

exports.parseCookieList = (header) => header.split(';').map(exports.parseCookie);
END
cat >>test/wire.test.js <<'END'

test('reads a list of cookies', () => {
  assert.deepStrictEqual(wire.parseCookieList('a=1; b=2').map(({ name }) => name), ['a', 'b']);
});
END
merge 12 'Read a list of cookies' 'A header can hold several cookies, with semicolons between them.'
git tag v1.1.0
cd ..

# A program that uses it.
start gateway
manifest gateway 1.0.0 ' "@acme/wire": "^1.0.0" '
cat >index.js <<'END'
const wire = require('@acme/wire');

exports.sessionOf = (header) => {
  const cookies = [wire.parseCookie(header)];
  return cookies.find(({ name }) => name === 'session')?.value;
};
END
cat >test/gateway.test.js <<'END'
const assert = require('node:assert');
const test = require('node:test');
const { sessionOf } = require('..');

test('finds a session that comes alone', () => {
  assert.strictEqual(sessionOf('session=abc'), 'abc');
});
END
commit 'Find the session'

manifest gateway 1.0.0 ' "@acme/wire": "^1.1.0" '
cat >index.js <<'END'
const wire = require('@acme/wire');

exports.sessionOf = (header) => {
  const cookies = wire.parseCookieList(header);
  return cookies.find(({ name }) => name === 'session')?.value;
};
END
cat >>test/gateway.test.js <<'END'

test('finds a session among other cookies', () => {
  assert.strictEqual(sessionOf('theme=dark; session=abc'), 'abc');
});
END
merge 40 'Find the session among other cookies' 'Users are logged out when another cookie comes before the session.

Depends on acme/wire#12.'
