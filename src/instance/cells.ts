/** The subsets to evaluate: all patches, none, each alone, and all but each. */
export function planCells(changed: readonly string[]): string[][] {
  const alone = changed.map((repo) => [repo]);
  const allBut = changed.map((repo) => without(changed, repo));
  return [...new Map([[...changed], [], ...alone, ...allBut].map((cell) => [cellKey(cell), cell])).values()];
}

export function without(repos: readonly string[], left: string): string[] {
  return repos.filter((repo) => repo !== left);
}

export function cellKey(patched: readonly string[]): string {
  return patched.join('/');
}
