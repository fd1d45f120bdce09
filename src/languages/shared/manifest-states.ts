import path from 'node:path/posix';
import { commandLine, hereDocument, quote } from '../../common/shell-words.ts';
import { planCells } from '../../instance/cells.ts';
import type { RepoChange } from './ecosystem.ts';
import { setupAsset } from './toolchain.ts';

/** What a change does to one repository's manifests: by path from $WORKSPACE, the text that each ends with. */
export type ManifestEdits = Record<string, string>;

export function manifestEdits({ name, base, head }: RepoChange, isManifest: (file: string) => boolean): ManifestEdits {
  const changed = head.files.filter((file) => isManifest(file) && head.text(file) !== base.text(file));
  return Object.fromEntries(changed.map((file) => [`${name}/${file}`, head.text(file) ?? '']));
}

/**
 * Each set of repositories whose manifests can be patched together in a cell, the fullest first. A mixed cell can
 * choose third-party versions that neither end of the change does, and no cell can download anything.
 */
export function manifestStates(edits: ReadonlyMap<string, ManifestEdits>): string[][] {
  const changed = [...edits].filter(([, files]) => Object.keys(files).length > 0).map(([name]) => name);
  return changed.length === 0 ? [[]] : planCells(changed).sort((a, b) => b.length - a.length);
}

/** Shell that writes `text` to `target`, which is a shell word. */
export function writeText(target: string, text: string): string {
  return hereDocument(`cat >${target}`, text);
}

/**
 * Shell that calls the function `download` in each state, with `head`, `mixed` or `base`, which comes last. The
 * manifests are laid over the checkouts for that call alone.
 */
export function inEveryState(repos: readonly RepoChange[], isManifest: (file: string) => boolean): string {
  const edits = new Map(repos.map((repo) => [repo.name, manifestEdits(repo, isManifest)]));
  const states = manifestStates(edits);
  if (states.length === 1) return 'download base';
  const files = [...edits.values()].flatMap((each) => Object.entries(each));
  const folders = [...new Set(files.map(([file]) => `./${path.dirname(file)}`))];
  const filesOf = (state: string[]): string[] => state.flatMap((name) => Object.keys(edits.get(name) ?? {}));
  const calls = states
    .slice(0, -1)
    .map((state, index) => `with_manifests ${index === 0 ? 'head' : 'mixed'} ${commandLine(filesOf(state))}`);
  return [
    `manifests=$(mktemp -d)\n(cd "$manifests" && mkdir -p ${commandLine(folders)})`,
    ...files.map(([file, text]) => writeText(`"$manifests"/${quote(file)}`, text)),
    setupAsset('with-manifests.sh'),
    ...calls,
    'rm -rf "$manifests"',
    'download base',
  ].join('\n');
}
