// Lockstep's reporter for node:test: a line of JSON for each test, written as soon as Node reports it.
//   node --test --test-reporter="$LOCKSTEP_NODE_REPORTER" --test-reporter-destination="$REPORT" FILE...
import path from 'node:path';
import { inspect } from 'node:util';

const MAX_TEXT = 20_000;

const line = (record) => `${JSON.stringify(record)}\n`;

function describe(error) {
  const cause = error?.cause ?? error;
  if (typeof cause?.stack !== 'string') return typeof cause === 'string' ? cause : inspect(cause);
  const text = cause.stack.includes(cause.message) ? cause.stack : `${cause.message}\n${cause.stack}`;
  return cause.cause === undefined ? text : `${text}\nCaused by: ${inspect(cause.cause)}`;
}

function clip(text) {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT / 2)}\n${text.slice(-MAX_TEXT / 2)}` : text;
}

export default async function* report(events) {
  yield line({ event: 'begin', format: 1 });
  const open = [];
  // Why a file did not load is told only on its standard error.
  const stderr = new Map();
  // By name, how many more tests began than ended. Node says nothing of those that a file's process died in.
  const unended = new Map();
  for await (const { type, data } of events) {
    const step = { 'test:dequeue': 1, 'test:pass': -1, 'test:fail': -1 }[type];
    if (step && path.resolve(data.name) !== data.file) unended.set(data.name, (unended.get(data.name) ?? 0) + step);
    if (type === 'test:start') open.splice(data.nesting, open.length, data);
    if (type === 'test:stderr' && data.file) {
      const file = path.resolve(data.file);
      stderr.set(file, ((stderr.get(file) ?? '') + data.message).slice(-MAX_TEXT));
    }
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const chain = [...open.slice(0, data.nesting), data];
    const { file } = chain[0];
    const wholeFile = path.resolve(chain[0].name) === file;
    const error = data.details?.error;
    const output = wholeFile && data.nesting === 0 ? (stderr.get(file) ?? '') : '';
    const signal = error?.signal ? `Its process was ended by ${error.signal}.\n` : '';
    if (signal) unended.set(data.name, 1);
    const hook = error?.failureType === 'hookFailed' ? `${error.message}\n` : '';
    yield line({
      event: 'test',
      file,
      names: chain.slice(wholeFile ? 1 : 0).map((test) => test.name),
      ok: type === 'test:pass',
      suite: data.details?.type === 'suite',
      skip: [data.skip, data.todo, data.expectFailure].some((flag) => flag !== undefined && flag !== false),
      failureType: error?.failureType,
      message: error && clip(signal + output + hook + describe(error)),
    });
  }
  if ([...unended.values()].every((count) => count <= 0)) yield line({ event: 'end' });
}
