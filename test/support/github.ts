import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { buildClientSchema, graphql } from 'graphql';
import { onTestFinished } from 'vitest';
import { git } from './files.ts';
import { resolversOf } from './github-resolvers.ts';

export const TOKEN = 'stand-in-token';

// Importing the package would build the schema a second time.
const published = readFileSync('node_modules/@octokit/graphql-schema/schema.json', 'utf8');
const schema = buildClientSchema(JSON.parse(published), { assumeValid: true });
const HOUR = 3_600_000;

/** What a stand-in for GitHub holds. Each new item happens an hour after the last, unless it says when. */
export class World {
  repos = new Map();
  users = new Set();
  #mentioners = new Map();
  #now = Date.parse('2024-01-01T00:00:00Z');

  /** `dir` is a real repository, whose commits it then serves. */
  repo(name, settings = {}) {
    const key = name.toLowerCase();
    if (!this.repos.has(key))
      this.repos.set(key, { id: `R_${this.repos.size}`, name, items: new Map(), commits: new Map() });
    return Object.assign(this.repos.get(key), settings);
  }

  rename(from, to) {
    this.repos.set(to.toLowerCase(), this.repo(from, { name: to }));
  }

  issue(key, fields = {}) {
    return this.#add(key, { kind: 'Issue', ...fields });
  }

  /** A squashed pull request that changes source and tests, unless told otherwise. `mergedAt: null` leaves it open. */
  pull(key, fields = {}) {
    const pull = this.#add(key, {
      kind: 'PullRequest',
      files: ['lib/a.js', 'test/a.js'],
      baseRefName: 'main',
      headRefName: 'patch-1',
      ...fields,
    });
    if (pull.mergedAt === undefined) pull.mergedAt = pull.updatedAt;
    if (pull.mergedAt && pull.mergeCommit === undefined) {
      const { repo, title } = pull;
      repo.tip ??= this.#invent(repo, 'first', []);
      pull.base = repo.tip;
      pull.commits = [this.#invent(repo, 'draft', [repo.tip])];
      repo.tip = pull.mergeCommit = this.#invent(repo, title, [repo.tip]);
    }
    return pull;
  }

  commit(repo, oid) {
    if (!repo.commits.has(oid)) {
      const [parents, authoredDate, ...message] = git(repo.dir, ['log', '-1', '--format=%P%n%aI%n%B', oid]).split('\n');
      repo.commits.set(oid, { parents: parents.split(' ').filter(Boolean), authoredDate, message: message.join('\n') });
    }
    return repo.commits.get(oid);
  }

  mentionersOf({ repo, number }) {
    return (this.#mentioners.get(`${repo.id}#${number}`) ?? []).filter(({ source }) => !source.repo.isHidden);
  }

  closedBy({ repo, body, closes = [] }) {
    const written = [...body.matchAll(/(?:closes|fixes) (\S*#\d+)/gi)].map(([, key]) => key);
    return [...written, ...closes].flatMap((key) => {
      const [name, number] = key.split('#');
      return this.repo(name || repo.name).items.get(Number(number)) ?? [];
    });
  }

  #invent(repo, message, parents) {
    const oid = createHash('sha1').update(`${repo.id} ${repo.commits.size}`).digest('hex');
    repo.commits.set(oid, { message, parents, authoredDate: new Date(this.#now).toISOString() });
    return oid;
  }

  #add(key, fields) {
    const [name, number] = key.split('#');
    const repo = this.repo(name);
    this.#now = fields.at ? Date.parse(fields.at) : this.#now + HOUR;
    const at = new Date(this.#now).toISOString().replace('.000', '');
    const lists = { labels: [], comments: [], reviews: [], files: [], commits: [] };
    const item = {
      repo,
      number: Number(number),
      title: `Change ${number}`,
      body: '',
      author: `author-of-${repo.id}`,
      createdAt: at,
      updatedAt: at,
      ...lists,
      ...fields,
    };
    repo.items.set(item.number, item);
    for (const { author = 'reader', body } of [item, { body: item.editedAway ?? '' }, ...item.comments]) {
      const shown = body.replace(/<!--.*-->/g, '');
      for (const [, cited, citedNumber] of shown.matchAll(/([\w.-]+\/[\w.-]+)?(?:#|\/pull\/|\/issues\/)(\d+)/g)) {
        const target = `${(cited ? this.repos.get(cited.toLowerCase()) : repo)?.id}#${citedNumber}`;
        this.#mentioners.set(target, [...(this.#mentioners.get(target) ?? []), { source: item, author }]);
      }
    }
    return item;
  }
}

/**
 * Serves a world on loopback, by running each query on GitHub's published schema.
 * `fault(index)` may give `{ status, headers, body }` or 'hang up' in place of an answer.
 */
export async function startGitHub(world, { path = '/api/graphql', maxPage = 100, fault, token = TOKEN } = {}) {
  const github = { queries: [], fault };
  const server = createServer(async (request, response) => {
    const reply = ({ status = 200, headers = {}, body = {} }) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    if (request.url !== path) return reply({ status: 404, body: { message: 'Not Found' } });
    if (request.headers.authorization !== `token ${token}`)
      return reply({ status: 401, body: { message: 'Bad credentials' } });
    const { query, variables } = await json(request);
    github.queries.push(query);
    const planted = await github.fault?.(github.queries.length - 1);
    if (planted) return planted === 'hang up' ? request.socket.destroy() : reply(planted);
    const { data, errors } = await graphql({
      schema,
      source: query,
      variableValues: variables,
      rootValue: resolversOf(world, { maxPage }),
    });
    return reply({
      body: { data, errors: errors?.map((error) => ({ ...error.toJSON(), type: error.originalError?.type })) },
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(github, { url: `http://127.0.0.1:${server.address().port}`, env: { GITHUB_TOKEN: token } });
}
