import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { appendFile, mkdir, open, readFile, rename, rm, stat } from 'node:fs/promises';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { append, groupBy } from '../../common/collections.ts';
import { once } from '../../common/memory.ts';
import { firstFew } from '../../common/text.ts';
import { type LockedAnswer, lockedAnswerSchema } from '../../instance/pack.ts';
import { randomId, readIfPresent } from '../../store/files.ts';
import { parseJson, validate } from '../../store/input.ts';
import type { StepLock } from '../sandbox.ts';
import { isShareable } from './policy.ts';

const ANSWERS_FILE = 'answers.jsonl';
const KEPT_HEADERS = ['content-type', 'content-encoding', 'location'];
/** Without these, every answer is a whole file, which serves any client. */
const PARTIAL = /^(range|if-.*|accept-ranges)$/;
/** These say more of the moment, or of the asker, than of the address. */
const PASSING_STATUSES = [401, 403, 407, 408, 429];
const GIT = /\/(info\/refs\?service=)?git-upload-pack$/;
const TOKEN = /"(access|refresh|id|auth)?_?token"\s*:/i;
const LARGEST_TOKEN_ANSWER = 64 * 1024;

/** What the proxy does for the lock. Both give the client an error where the server cannot be reached. */
export interface Upstream {
  passOn(): Promise<void>;
  /** It goes on when the client leaves. */
  fetch(withoutHeaders: RegExp): Promise<IncomingMessage | undefined>;
}

const loaded = new Map<string, Promise<Map<string, LockedAnswer[]>>>();

async function readAnswers(dir: string): Promise<Map<string, LockedAnswer[]>> {
  const file = path.join(dir, ANSWERS_FILE);
  const lines = (await readIfPresent(file))?.toString().match(/.+/g) ?? [];
  const answers = lines.map((line) => validate(lockedAnswerSchema, parseJson(line, file), file));
  return groupBy(answers, ({ url }) => url);
}

/** Of the answers for one address, the one to this very request. With `orLike`, else any that the client can decode. */
export function answerFor(
  answers: readonly LockedAnswer[],
  { method, headers }: Pick<IncomingMessage, 'method' | 'headers'>,
  orLike: boolean,
): LockedAnswer | undefined {
  const usable = answers.filter((answer) => {
    const encoding = answer.headers['content-encoding'];
    return !encoding || String(headers['accept-encoding']).includes(encoding);
  });
  const asAsked = usable.filter((answer) => answer.method === method);
  const exact = asAsked.find(({ accept }) => accept === (headers.accept ?? ''));
  if (exact || !orLike) return exact;
  // Whether an installer asks about a file before it fetches it can turn on timing.
  return asAsked[0] ?? usable.find((answer) => answer.method === 'GET');
}

/**
 * One setup's use of a pack's lock: every answer that the setups of its maker got, indexes as well as releases. A package
 * manager that is told the same again resolves the same, whichever manager it is and whatever has been published since.
 */
export class DownloadLock {
  /** How many requests were answered by a server, and how many from the lock. */
  readonly counts = { fetched: 0, stored: 0 };
  private readonly settings: StepLock;
  private readonly answers: Map<string, LockedAnswer[]>;
  private readonly unlocked = new Set<string>();
  private readonly withLogin = new Set<string>();

  private constructor(settings: StepLock, answers: Map<string, LockedAnswer[]>) {
    this.settings = settings;
    this.answers = answers;
  }

  static async open(settings: StepLock): Promise<DownloadLock> {
    return new DownloadLock(settings, await once(loaded, settings.dir, () => readAnswers(settings.dir)));
  }

  /** What the user should know, once the setup has ended. */
  get remarks(): string[] {
    const how = this.settings.isRecording ? 'cannot be locked' : "the pack's lock does not hold";
    return [
      ...(this.unlocked.size > 0 ? [`setup asked for what ${how}: ${firstFew([...this.unlocked])}`] : []),
      ...[...this.withLogin].map((host) => `the pack holds files that setup fetched from ${host} with a login`),
    ];
  }

  async serve(url: string, request: IncomingMessage, response: ServerResponse, upstream: Upstream): Promise<void> {
    const { method } = request;
    const { isRecording } = this.settings;
    if (GIT.test(url)) this.unlocked.add(url.replace(GIT, ''));
    if (GIT.test(url) || (method !== 'GET' && method !== 'HEAD')) return upstream.passOn();
    const known = answerFor(this.answers.get(url) ?? [], request, !isRecording);
    this.counts[known ? 'stored' : 'fetched']++;
    if (known) return this.send(known, response);
    if (isRecording) return this.record({ method, url }, request.headers, response, upstream);
    this.unlocked.add(url);
    return upstream.passOn();
  }

  private async send({ method, status, headers, sha256 }: LockedAnswer, response: ServerResponse): Promise<void> {
    if (method === 'HEAD') return void response.writeHead(status, headers).end();
    const file = path.join(this.settings.dir, 'files', sha256);
    response.writeHead(status, { ...headers, 'content-length': (await stat(file)).size });
    await pipeline(createReadStream(file), response);
  }

  private async record(
    { method, url }: Pick<LockedAnswer, 'method' | 'url'>,
    asked: IncomingHttpHeaders,
    response: ServerResponse,
    upstream: Upstream,
  ): Promise<void> {
    const hasLogin = !isShareable('GET', withoutPartial(asked));
    // What answers a login is looked into, so it must not be compressed.
    const answer = await upstream.fetch(hasLogin ? new RegExp(`${PARTIAL.source}|^accept-encoding$`) : PARTIAL);
    if (!answer) return;
    const { statusCode: status = 502 } = answer;
    const { connection: _, 'transfer-encoding': __, ...passed } = withoutPartial(answer.headers);
    response.writeHead(status, passed);
    const files = path.join(this.settings.dir, 'files');
    const temporary = path.join(files, randomId());
    await mkdir(files, { recursive: true });
    try {
      const { sha256, last } = await copy(answer, temporary, response);
      if (status >= 500 || PASSING_STATUSES.includes(status) || (hasLogin && (await holdsToken(temporary)))) {
        this.unlocked.add(url);
      } else {
        const names = method === 'HEAD' ? [...KEPT_HEADERS, 'content-length'] : KEPT_HEADERS;
        const headers = Object.fromEntries(
          names.flatMap((name) => (passed[name] ? [[name, String(passed[name])]] : [])),
        );
        const locked: LockedAnswer = { format: 1, method, url, accept: asked.accept ?? '', status, headers, sha256 };
        await rename(temporary, path.join(files, sha256));
        await appendFile(path.join(this.settings.dir, ANSWERS_FILE), `${JSON.stringify(locked)}\n`);
        append(this.answers, url, locked);
        if (hasLogin) this.withLogin.add(new URL(url).host);
      }
      response.end(last);
    } finally {
      await rm(temporary, { force: true });
    }
  }
}

function withoutPartial(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !PARTIAL.test(name)));
}

async function holdsToken(file: string): Promise<boolean> {
  return (await stat(file)).size <= LARGEST_TOKEN_ANSWER && TOKEN.test(await readFile(file, 'utf8'));
}

/** Into a file, and to the client while it listens. The last chunk is held back, since with it the setup may end. */
async function copy(
  body: AsyncIterable<Buffer>,
  file: string,
  response: ServerResponse,
): Promise<{ sha256: string; last: Buffer | undefined }> {
  const hash = createHash('sha256');
  const handle = await open(file, 'wx');
  const left = new Promise((resolve) => response.once('close', resolve));
  let last: Buffer | undefined;
  try {
    for await (const chunk of body) {
      hash.update(chunk);
      await handle.appendFile(chunk);
      if (last && !response.destroyed) await Promise.race([new Promise((done) => response.write(last, done)), left]);
      last = chunk;
    }
  } finally {
    await handle.close();
  }
  return { sha256: hash.digest('hex'), last };
}
