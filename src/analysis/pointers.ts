/** What has the form of a link, an issue's number, a commit's id or a login. It may be a plain value all the same. */
export interface Pointer {
  kind: 'url' | 'number' | 'commit' | 'login';
  text: string;
  index: number;
  /** The repository that it names, without its owner. */
  repo?: string;
  /** What it is said to be, as in `PR #12`. In lower case. */
  label?: string;
  /** It leads to a pull request, a commit or a patch. */
  isChange: boolean;
}

const REPO = String.raw`(?:[\w.-]{1,100}/)?[\w.-]{1,100}`;
const POINTER = new RegExp(
  [
    String.raw`(?<url>\b(?:(?:https?|git(?:\+\w+)?|ssh)://|(?<![@.-])(?:\w{1,60}\.){1,5}(?:com|org)/)[^\s<>)\]"'\x60]*[^\s<>)\]"'\x60.,;:!?])`,
    String.raw`(?<number>\b(?<label>PR|MR|pull request|issue)(?: +#?|#)\d+\b|\bGH-\d+\b|(?<![\w&])(?<repo>${REPO})?#\d+\b)`,
    String.raw`(?<commit>(?:\b(?<label2>commit) +|(?<![\w/])(?<repo2>${REPO})@)?(?<![\w#-])(?=[a-f]*\d)[\da-f]{7,40}\b(?!-|\.\w))`,
    String.raw`(?<![\w./@\\])@[a-z\d][\w-]*(?![\w/(-]|\.\w)`,
  ].join('|'),
  'gi',
);
const CHANGE_PATH =
  /\/([\w.-]+)\/(?:-\/)?(?:pulls?|pull-requests|merge_requests|commits?|compare)\/.|\.(?:patch|diff)\b/;

export function pointersIn(text: string): Pointer[] {
  return [...text.matchAll(POINTER)].map(({ 0: found, index, groups = {} }) => {
    const kind = (['url', 'number', 'commit'] as const).find((each) => groups[each]) ?? 'login';
    const change = kind === 'url' ? CHANGE_PATH.exec(found) : null;
    const repo = change?.[1] ?? (groups.repo ?? groups.repo2)?.split('/').at(-1);
    const label = (groups.label ?? groups.label2)?.toLowerCase();
    return { kind, text: found, index, repo, label, isChange: change !== null || (label ?? 'issue') !== 'issue' };
  });
}
