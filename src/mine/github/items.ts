import { z } from 'zod';

// Each selection stands beside the schema of its answer. Only fields that Enterprise Server has long had are used.

export function list<T extends z.ZodType>(node: T) {
  const page = z.object({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() }).nullish(),
    totalCount: z.number().optional(),
    // A node that the token may not see is null.
    nodes: z
      .array(node.nullable())
      .nullish()
      .transform((nodes) => (nodes ?? []).filter((each) => each !== null)),
  });
  return page.nullish().transform((value) => value ?? { nodes: [], pageInfo: undefined, totalCount: undefined });
}

export const PAGE = 'pageInfo { hasNextPage endCursor }';

const AUTHOR = 'author { __typename login }';
const author = z.object({ __typename: z.string(), login: z.string() }).nullish();

const REMARK = `${AUTHOR} body createdAt`;
const remark = z.object({ author, body: z.string(), createdAt: z.string() });

const ADDRESS = 'number repository { nameWithOwner }';
const address = z.object({ number: z.number(), repository: z.object({ nameWithOwner: z.string() }) });

const mention = z.object({
  actor: author,
  source: address
    .extend({ __typename: z.string(), title: z.string(), author, mergedAt: z.string().nullish() })
    .nullish(),
});

/** The lists that may run over a page: their arguments, and what is asked of each node. */
export const CONNECTIONS = {
  comments: { first: 40, filter: '', node: REMARK },
  reviews: { first: 10, filter: '', node: `${REMARK} comments(first: 10) { nodes { ${REMARK} } }` },
  files: { first: 100, filter: '', node: 'path' },
  timelineItems: {
    first: 40,
    filter: ', itemTypes: [CROSS_REFERENCED_EVENT]',
    node: `... on CrossReferencedEvent { actor { __typename login } source { __typename
      ... on Issue { ${ADDRESS} title ${AUTHOR} } ... on PullRequest { ${ADDRESS} title ${AUTHOR} mergedAt } } }`,
  },
} as const;

export type Connection = keyof typeof CONNECTIONS;

export function selectionOf(name: Connection, after?: string): string {
  const { first, filter, node } = CONNECTIONS[name];
  const page = after ? `first: 100, after: ${JSON.stringify(after)}` : `first: ${first}`;
  return `${name}(${page}${filter}) { ${PAGE} nodes { ${node} } }`;
}

export const connectionsSchema = z.object({
  comments: list(remark),
  reviews: list(remark.extend({ comments: list(remark) })),
  files: list(z.object({ path: z.string() })),
  timelineItems: list(mention),
});

const THREAD = `__typename ${ADDRESS} title body createdAt updatedAt ${AUTHOR} labels(first: 10) { nodes { name } }
  ${selectionOf('comments')} ${selectionOf('timelineItems')}`;
const thread = address.extend({
  ...connectionsSchema.pick({ comments: true, timelineItems: true }).shape,
  title: z.string(),
  body: z.string(),
  createdAt: z.string(),
  updatedAt: z.string(),
  author,
  labels: list(z.object({ name: z.string() })),
});

export const COMMIT = 'oid message authoredDate parents(first: 2) { nodes { oid } }';
const oid = z.string().regex(/^[0-9a-f]{40}$/);
const draft = z.object({ oid, message: z.string(), authoredDate: z.string() });
export const commitSchema = draft.extend({ parents: list(z.object({ oid })) });

export function draftsSelection(count: number): string {
  return `commits(last: ${count}) { totalCount nodes { commit { oid message authoredDate } } }`;
}
export const draftsSchema = list(z.object({ commit: draft }));

export const ISSUE_FRAGMENT: string = `fragment issue on Issue { ${THREAD} }`;
const issueSchema = thread.extend({ __typename: z.literal('Issue') });

export const PULL_FRAGMENT: string = `fragment pull on PullRequest { ${THREAD} mergedAt baseRefName headRefName
  mergeCommit { ${COMMIT} } ${draftsSelection(20)} ${selectionOf('files')} ${selectionOf('reviews')}
  closingIssuesReferences(first: 10) { nodes { ${ADDRESS} } } }`;
export const pullSchema = thread.extend({
  ...connectionsSchema.shape,
  __typename: z.literal('PullRequest'),
  mergedAt: z.string().nullish(),
  baseRefName: z.string(),
  headRefName: z.string(),
  mergeCommit: commitSchema.nullish(),
  commits: draftsSchema,
  closingIssuesReferences: list(address),
});

export const itemSchema = z.discriminatedUnion('__typename', [issueSchema, pullSchema]);

export type Issue = z.output<typeof issueSchema>;
export type Pull = z.output<typeof pullSchema>;
export type Item = Issue | Pull;
export type Address = z.output<typeof address>;
export type Author = z.output<typeof author>;
export type Remark = z.output<typeof remark>;
export type RemoteCommit = z.output<typeof commitSchema>;
export type Draft = z.output<typeof draft>;
