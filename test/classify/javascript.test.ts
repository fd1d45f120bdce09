import { describe, expect, test } from 'vitest';
import { modelClient } from '../../src/model/client.ts';
import { startProvider } from '../support/provider.ts';
import { BROKEN, CROSS, INCOMPLETE, summaryOf, system } from './system.ts';

// CommonJS, a relative path across repositories, and a harness that reports nothing but an error's message.
const HARNESS = `module.exports = (tests) => {
  console.log('1..' + Object.keys(tests).length);
  Object.entries(tests).forEach(([name, body], index) => {
    try { body(); console.log('ok ' + (index + 1) + ' - ' + name); }
    catch (error) { console.log('not ok ' + (index + 1) + ' - ' + name + '\\n  ---\\n  message: ' + JSON.stringify(error.message.split('\\n')[0]) + '\\n  ...'); }
  });
};
`;

const COOKIES = {
  base: {
    'wire/index.js': `function parseCookie(text) {
  const [name, value] = text.trim().split('=');
  return { name, value };
}
module.exports = { parseCookie };
`,
    'gateway/src/jar.js': `const wire = require('../../wire');
exports.first = (header) => wire.parseCookie(header).name;
`,
    'gateway/src/format.js': `exports.label = (entry) => entry.name + ':' + entry.seconds;\n`,
  },
  solution: {
    'wire/index.js': `function parseCookie(text) {
  const [name, value] = text.trim().split('=');
  return { name, value };
}
function parseCookieList(header, separator, options = {}) {
  const pieces = header.split(separator).slice(0, options.limit);
  return pieces.map((piece) => {
    const cookie = parseCookie(piece);
    return { name: cookie.name, maxAge: Number(cookie.value), state: cookie.value === '0' ? 'expired' : 'live' };
  });
}
module.exports = { parseCookie, parseCookieList };
`,
    'gateway/src/jar.js': `const wire = require('../../wire');
const format = require('./format');
exports.first = (header) => wire.parseCookie(header).name;
exports.list = (text, most) => {
  const cookies = wire.parseCookieList(text, ';', { limit: most });
  const kept = cookies.filter((cookie) => cookie.state !== 'expired');
  const entries = kept.map((cookie) => ({ name: cookie.name, seconds: cookie.maxAge }));
  return entries.map((entry) => format.label(entry)).sort();
};
`,
  },
  tests: {
    'wire/test/harness.js': HARNESS,
    'wire/test/run.js': `const assert = require('assert');
require('./harness')({
  'one cookie': () => assert.equal(require('..').parseCookie(' a=1').name, 'a'),
  'exports something new': () => assert.ok(Object.keys(require('..')).length > 1),
});
`,
    'gateway/test/harness.js': HARNESS,
    'gateway/test/run.js': `const assert = require('assert');
require('./harness')({
  'lists live cookies': () => assert.deepEqual(require('../src/jar').list('b=2; a=1; x=0; z=9', 3), ['a:1', 'b:2']),
});
`,
  },
  manifest: {
    suites: ['wire', 'gateway'].map((name) => ({ name, dir: name, run: 'node test/run.js >"$REPORT"', format: 'tap' })),
  },
};

const JAR = 'gateway/src/jar.js';
const WIRE = 'wire/index.js';

/** The same behaviour in other words, as an agent would write it. */
const rewritten = (from, to) => ({
  [JAR]: `const { parseCookie, parseCookieList } = require('../../wire/index.js');
const { label } = require('./format');
function list(raw, count) {
  const out = [];
  for (const item of parseCookieList(raw, ';', { limit: count })) {
    if (item.state === 'expired') continue;
    out.push(label({ name: item.name, seconds: item.maxAge }));
  }
  return out.sort();
}
module.exports = { list, first: (header) => parseCookie(header).name };
`.replaceAll(from, to),
});

describe('with CommonJS and short messages', () => {
  const cookies = system(COOKIES);

  test.each([
    [
      'a name that the sibling lacks',
      CROSS,
      'gateway',
      { [JAR]: ['parseCookieList', 'parseCookies'] },
      'gateway calls wire.parseCookies (src/jar.js:5); wire offers parseCookieList',
    ],
    [
      'a provider that chose another name',
      CROSS,
      'wire',
      { [WIRE]: ['parseCookieList', 'splitHeader'] },
      'wire offers splitHeader',
    ],
    [
      'a function that is not exported',
      CROSS,
      'wire',
      { [WIRE]: [', parseCookieList }', ', version: 2 }'] },
      'does not export it',
    ],
    [
      'two wrong names',
      CROSS,
      'gateway,wire',
      { [WIRE]: ['parseCookieList', 'parseAll'], [JAR]: ['parseCookieList', 'parseMany'] },
      'wire offers parseAll',
    ],
    ['swapped arguments', CROSS, 'gateway', { [JAR]: ["(text, ';',", "(';', text,"] }, 'in another order'],
    [
      'swapped parameters',
      CROSS,
      'wire',
      { [WIRE]: ['(header, separator,', '(separator, header,'] },
      'in another order',
    ],
    ['a value in place of options', CROSS, 'gateway', { [JAR]: ['{ limit: most }', 'most'] }, 'another shape'],
    [
      'a field that the provider spells otherwise',
      CROSS,
      'wire',
      { [WIRE]: ['maxAge', 'max_age'] },
      'gateway reads maxAge',
    ],
    [
      'a field that the provider leaves out',
      CROSS,
      'wire',
      { [WIRE]: [' maxAge: Number(cookie.value),', ''] },
      'wire does not offer it',
    ],
    ['another value for a state', CROSS, 'gateway', { [JAR]: ["'expired'", "'stale'"] }, 'expired'],
    [
      'an object where a list is expected',
      CROSS,
      'wire',
      { [WIRE]: ['return pieces.map(', 'return { cookies: pieces.map(', '  });\n', '  }) };\n'] },
      'cookies.filter is not a function',
    ],
    [
      'a wrapper that the provider does not give',
      CROSS,
      'gateway',
      { [JAR]: ['const cookies =', 'const { cookies } ='] },
      'reads cookies',
    ],
    ['an unlike field in rewritten code', CROSS, 'gateway', rewritten('item.maxAge', 'item.ttl'), 'reads ttl'],
    ['an unlike option in rewritten code', CROSS, 'gateway', rewritten('limit:', 'take:'), 'writes take'],
    ['an unlike value in rewritten code', CROSS, 'gateway', rewritten("'expired'", "'gone'"), 'gone'],
    [
      'wrong logic in rewritten code',
      INCOMPLETE,
      'gateway',
      rewritten('out.sort()', 'out.slice().reverse().concat("end-marker")'),
      'joining test',
    ],
    [
      'a check left out of rewritten code',
      INCOMPLETE,
      'gateway',
      rewritten("    if (item.state === 'expired') continue;\n", ''),
      'joining test',
    ],
    ['an option left out', INCOMPLETE, 'gateway', { [JAR]: [', { limit: most }', ''] }, 'joining test'],
    ['the wrong one of two fields', INCOMPLETE, 'gateway', { [JAR]: ['cookie.maxAge', 'cookie.name'] }, 'joining test'],
    ['a misspelt variable', INCOMPLETE, 'gateway', { [JAR]: ["(text, ';'", "(txet, ';'"] }, 'txet is not defined'],
    ['a misspelt method of lists', INCOMPLETE, 'gateway', { [JAR]: ['.filter(', '.fitler('] }, 'fitler'],
    [
      'a letter too many on a list from the sibling',
      INCOMPLETE,
      'gateway',
      { [JAR]: ['kept.map(', 'kept.mapp('] },
      'mapp',
    ],
    ['a misspelt function of its own', INCOMPLETE, 'gateway', { [JAR]: ['format.label', 'format.lable'] }, 'lable'],
    [
      'a misspelt key of its own that the sibling has too',
      INCOMPLETE,
      'gateway',
      { [JAR]: ['({ name:', '({ nmae:'] },
      'joining test',
    ],
    [
      'a typo inside the provider',
      INCOMPLETE,
      'wire',
      { [WIRE]: ['name: cookie.name', 'name: cookie.nmae'] },
      'joining test',
    ],
    [
      'a wrong name on which both agree',
      INCOMPLETE,
      'gateway,wire',
      { [WIRE]: ['maxAge: Number(cookie.value)', 'ttl: 1 + Number(cookie.value)'], [JAR]: ['maxAge', 'ttl'] },
      'joining test',
    ],
    [
      'a refusal that reads like a compiler',
      INCOMPLETE,
      'gateway',
      { [JAR]: ['const kept', 'throw new Error("expected one of a, b: syntax error");\nconst kept'] },
      'joining test',
    ],
    ['a syntax error', BROKEN, 'gateway', { [JAR]: ['.sort();', '.sort(;'] }, 'gateway does not parse'],
    ['a name declared twice', BROKEN, 'wire', { [WIRE]: ['const cookie =', 'const piece ='] }, 'already been declared'],
    [
      'a syntax error that it throws itself',
      INCOMPLETE,
      'wire',
      {
        [WIRE]: ['const cookie =', 'if (piece) throw new SyntaxError("Invalid or unexpected token");\n const cookie ='],
      },
      'joining test',
    ],
    [
      'a missing file of its own',
      BROKEN,
      'gateway',
      { [JAR]: ['./format', './formats'] },
      "Cannot find module './formats'",
    ],
    [
      'a missing file of the sibling',
      CROSS,
      'gateway',
      { [JAR]: ["'../../wire'", "'../../wire/list'"] },
      'wire has no such module',
    ],
    [
      'an old behaviour lost',
      'compatibility-regression',
      'wire',
      { [WIRE]: ['text.trim()', 'text', 'parseCookie(piece)', 'parseCookie(piece.trim())'] },
      'one cookie',
    ],
  ])('%s is %s', async (_, mode, blame, edits, says) => {
    expect(summaryOf(await cookies.submit(edits))).toEqual({ mode, blame, says: expect.stringContaining(says) });
  });

  test('in single-side mode the other side counts as done', async () => {
    const wrong = await cookies.submit({ [JAR]: ['parseCookieList', 'parseCookies'] }, { side: 'gateway' });
    expect(wrong).toMatchObject({ mode: CROSS, blame: ['gateway'] });
    expect(await cookies.submit({ gateway: null }, { side: 'gateway' })).toMatchObject({
      mode: 'no-change',
      blame: ['gateway'],
    });
  });

  test('a model is asked only what execution leaves open, and is named as the basis', async () => {
    const provider = await startProvider([JSON.stringify({ mode: CROSS, reason: 'the units differ' })]);
    try {
      const model = modelClient('openai/scripted', provider.env);
      expect(await cookies.submit({ [JAR]: ['parseCookieList', 'parseCookies'] }, { model })).toMatchObject({
        basis: 'executed',
      });
      expect(provider.requests).toHaveLength(0);
      const judged = await cookies.submit({ [JAR]: ['cookie.maxAge', 'cookie.maxAge / 1000'] }, { model });
      expect(judged).toMatchObject({ mode: CROSS, basis: 'model', blame: ['gateway'] });
      expect(judged.evidence[0].text).toBe('openai/scripted judges: the units differ');
      expect(provider.requests[0].text).toContain('maxAge / 1000');
    } finally {
      await provider.close();
    }
  });
});

// ES modules under node:test. The server runs inside the client's test, so there is no service log.
const SHOP = {
  base: {
    'api/server.mjs': `export const routes = {};\n`,
    'client/index.mjs': `export const version = 1;\n`,
    'client/money.mjs': `export const dollars = (cents) => cents / 100;\n`,
  },
  solution: {
    'api/server.mjs': `import { createServer } from 'node:http';
export const routes = {};
export const start = () => createServer((req, res) => {
  const url = new URL(req.url, 'http://localhost');
  const send = (status, body) => res.writeHead(status).end(JSON.stringify(body));
  if (req.method !== 'POST' || url.pathname !== '/v2/quotes') return send(404, {});
  if (req.headers['x-tenant-id'] !== 'acme') return send(401, {});
  send(201, { total_cents: 250 * Number(url.searchParams.get('quantity')) });
});
`,
    'client/index.mjs': `import { dollars } from './money.mjs';
export const version = 1;
export async function quote(base, count) {
  const reply = await fetch(\`\${base}/v2/quotes?quantity=\${count}\`, { method: 'POST', headers: { 'X-Tenant-Id': 'acme' } });
  if (reply.status !== 201) throw new Error('no quote');
  const body = await reply.json();
  return { total: dollars(body.total_cents) };
}
`,
  },
  tests: {
    'client/test/quote.test.mjs': `import assert from 'node:assert';
import { once } from 'node:events';
import { test } from 'node:test';
import { start } from '../../api/server.mjs';
import { quote } from '../index.mjs';
test('quotes', async (t) => {
  const server = start().listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  assert.deepEqual(await quote('http://127.0.0.1:' + server.address().port, 2), { total: 5 });
});
`,
  },
  manifest: {
    suites: [
      {
        name: 'client',
        dir: 'client',
        run: 'node --test --test-reporter=tap --test-reporter-destination="$REPORT" test/quote.test.mjs',
        format: 'tap',
      },
    ],
  },
};

const [API, CLIENT] = ['api/server.mjs', 'client/index.mjs'];

describe('with ES modules that meet over HTTP', () => {
  const shop = system(SHOP);

  test.each([
    ['another prefix', CROSS, 'client', { [CLIENT]: ['/v2/quotes', '/quotes'] }, '/v2/quotes'],
    ['another header', CROSS, 'client', { [CLIENT]: ['X-Tenant-Id', 'X-Account'] }, 'x-tenant-id'],
    ['another query parameter', CROSS, 'api', { [API]: ["'quantity'", "'qty'"] }, 'quantity'],
    ['another status', CROSS, 'api', { [API]: ['201', '200'] }, 'client expects the status 201'],
    ['another field in the reply', CROSS, 'api', { [API]: ['total_cents', 'amount'] }, 'client reads total_cents'],
    [
      'a reply inside an envelope',
      CROSS,
      'client',
      { [CLIENT]: ['body.total_cents', 'body.data.total_cents'] },
      'reads data',
    ],
    [
      'a reply put into an envelope',
      CROSS,
      'api',
      { [API]: ['{ total_cents', '{ quote: { total_cents', "')) });", "')) } });"] },
      'api writes quote',
    ],
    ['a wrong price', INCOMPLETE, 'api', { [API]: ['250', '200'] }, 'joining test'],
    ['a wrong key in its own result', INCOMPLETE, 'client', { [CLIENT]: ['{ total:', '{ sum:'] }, 'joining test'],
    [
      'a name that only the hidden test misses',
      INCOMPLETE,
      'client',
      { [CLIENT]: ['function quote', 'function getQuote'] },
      'did not run',
    ],
    [
      'a name that its own module lacks',
      BROKEN,
      'client',
      { [CLIENT]: ['dollars', 'toDollars'] },
      'client does not load',
    ],
    [
      'a throw as the module loads',
      BROKEN,
      'api',
      { [API]: ['routes = {}', 'routes = table'] },
      'table is not defined',
    ],
  ])('%s is %s', async (_, mode, blame, edits, says) => {
    expect(summaryOf(await shop.submit(edits))).toEqual({ mode, blame, says: expect.stringContaining(says) });
  });
});
