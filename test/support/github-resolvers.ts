import { GraphQLError } from 'graphql';

const MAX_NODES = 500_000;

function notFound(what) {
  return Object.assign(new GraphQLError(`Could not resolve to ${what}.`), { type: 'NOT_FOUND' });
}

const actor = (login) =>
  login === null ? null : { __typename: login.endsWith('[bot]') ? 'Bot' : 'User', login: login.replace('[bot]', '') };

/** The root of GitHub's schema over a `World`, for one request. It enforces the limits on pages. */
export function resolversOf(world, { maxPage }) {
  let fetched = 0;
  /** A cursor names the last node's place in the order, as GitHub's do, and not a count. */
  const connection =
    (all, placeOf = (_, index) => index) =>
    ({ first, last, after }) => {
      const size = first ?? last;
      if (!(size >= 1 && size <= 100)) throw new GraphQLError('You must provide a `first` or `last` from 1 to 100.');
      fetched += size;
      if (fetched > MAX_NODES) throw new GraphQLError('This query exceeds the limit of 500,000 nodes.');
      const placed = all.map((node, index) => ({ node, place: placeOf(node, index) }));
      const rest = placed.filter(({ place }) => !after || place > Number(atob(after)));
      const page = first ? rest.slice(0, first) : rest.slice(-last);
      const endCursor = page.length > 0 ? btoa(String(page.at(-1).place)) : null;
      const pageInfo = { hasNextPage: Boolean(first) && rest.length > page.length, endCursor };
      return { totalCount: all.length, nodes: page.map(({ node }) => node), pageInfo };
    };
  const remark = ({ author = 'reader', body, createdAt = '2020-01-01T00:00:00Z', comments = [] }) => ({
    author: actor(author),
    body,
    createdAt,
    comments: connection(comments.map(remark)),
  });
  const commit = (repo, oid) => {
    const { message, authoredDate, parents } = world.commit(repo, oid);
    const ancestry = (at, count) =>
      at && count > 0 ? [at, ...ancestry(world.commit(repo, at).parents[0], count - 1)] : [];
    return {
      oid,
      message,
      authoredDate,
      parents: connection(parents.map((parent) => ({ oid: parent }))),
      history: (page) => connection(ancestry(oid, 101).map((each) => commit(repo, each)))(page),
    };
  };
  const item = (own) => ({
    ...own,
    __typename: own.kind,
    author: actor(own.author),
    repository: { nameWithOwner: own.repo.name },
    labels: connection(own.labels.map((name) => ({ name }))),
    comments: connection(own.comments.map(remark)),
    reviews: connection(own.reviews.map(remark)),
    files(page) {
      const error = own.filesError?.(page);
      if (error) throw Object.assign(new GraphQLError(error), { type: 'UNPROCESSABLE' });
      return connection(own.files.map((path) => ({ path })))(page);
    },
    mergeCommit: () => own.mergeCommit && commit(own.repo, own.mergeCommit),
    commits: (page) => connection(own.commits.map((oid) => ({ commit: commit(own.repo, oid) })))(page),
    closingIssuesReferences: (page) => connection(world.closedBy(own).map(item))(page),
    timelineItems: (page) =>
      connection(
        world.mentionersOf(own).map(({ source, author }) => ({
          __typename: 'CrossReferencedEvent',
          actor: actor(author),
          source: () => item(source),
        })),
      )(page),
  });
  const repository = (repo) => {
    const numbered =
      (kind) =>
      ({ number }) => {
        const found = repo.items.get(number);
        if (!found || (kind && found.kind !== kind))
          throw notFound(`an issue or pull request with the number ${number}`);
        return item(found);
      };
    const place = ({ updatedAt, number }) => -(Date.parse(updatedAt) * 10 + number / 1000);
    return {
      id: repo.id,
      nameWithOwner: repo.name,
      url: repo.url ?? `https://github.com/${repo.name}`,
      stargazerCount: repo.stars ?? 0,
      isFork: repo.isFork ?? false,
      issue: numbered('Issue'),
      pullRequest: numbered('PullRequest'),
      issueOrPullRequest: numbered(),
      pullRequests({ states, orderBy, ...page }) {
        if (page.first > maxPage)
          throw new GraphQLError(
            'Something went wrong while executing your query. This may be the result of a timeout.',
          );
        if (`${states} ${orderBy.field} ${orderBy.direction}` !== 'MERGED UPDATED_AT DESC')
          throw new Error('not stood in for');
        const merged = [...repo.items.values()].filter((each) => each.mergedAt).sort((a, b) => place(a) - place(b));
        const result = connection(merged, place)(page);
        return { ...result, nodes: result.nodes.map(item) };
      },
    };
  };
  const owner =
    (kind) =>
    ({ login }) => {
      const repos = [...new Set(world.repos.values())].filter(
        (repo) => repo.name.startsWith(`${login}/`) && !repo.isHidden,
      );
      if (repos.length === 0 || world.users.has(login) !== (kind === 'User'))
        throw notFound(`a ${kind} named ${login}`);
      return { repositories: connection(repos.map(repository)) };
    };
  return {
    organization: owner('Organization'),
    user: owner('User'),
    repository({ owner: login, name }) {
      const repo = world.repos.get(`${login}/${name}`.toLowerCase());
      if (!repo || repo.isHidden) throw notFound(`a Repository with the name '${login}/${name}'`);
      return repository(repo);
    },
  };
}
