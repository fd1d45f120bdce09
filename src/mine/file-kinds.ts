import { isRunnerHook, isTestPath } from '../instance/test-paths.ts';
import { languageOfFile } from '../languages/detect.ts';
import { isManifest } from '../languages/manifests.ts';
import { isForeign } from '../languages/shared/loose.ts';

export type FileKind = 'source' | 'test' | 'manifest' | 'docs' | 'tooling';

const LOCK_FILE = /(^|\/)([^/]*[.-]lock(\.(json|ya?ml))?|go\.(work\.)?sum|npm-shrinkwrap\.json|\.gitmodules)$/;
const DOCS_FOLDER = /(^|\/)(docs?|documentation|website|changelog(\.d)?|changes|news(fragments)?|release-notes)\//i;
const DOCS_FILE =
  /\.(md|mdx|markdown|rst|adoc|txt|png|jpe?g|gif|svg)$|(^|\/)(LICEN[CS]E|README|CHANGE|HISTORY|AUTHORS|NOTICE|COPYING)[^/.]*$/;
const TOOLING =
  /(^|\/)(\.[^/]+|Makefile[^/]*|MANIFEST\.in|noxfile\.py|tsconfig[^/]*\.json|[^/]*\.config\.[cm]?[jt]s|[^/]*\.ini)$|^(examples?|bench(es|marks?)?|scripts|tools)\//;
const INTERFACE_FILE = /\.(proto|thrift|graphql|pyx)$/;

export function kindOfFile(path: string): FileKind {
  if (isTestPath(path) || /\.(test-d|tst)\.[cm]?ts$/.test(path)) return 'test';
  if (isManifest(path) || LOCK_FILE.test(path)) return 'manifest';
  if (DOCS_FILE.test(path) || (DOCS_FOLDER.test(path) && !/^(?!docs?\/)(.*\/)?(src|lib)\//.test(path))) return 'docs';
  return TOOLING.test(path) || isRunnerHook(path) || isForeign(path) ? 'tooling' : 'source';
}

export function countKinds(paths: Iterable<string>): Record<FileKind, number> {
  const counts = { source: 0, test: 0, manifest: 0, docs: 0, tooling: 0 };
  for (const path of paths) counts[kindOfFile(path)]++;
  return counts;
}

/** Whether the file holds names that another repository could use. */
export function isCode(path: string): boolean {
  return (languageOfFile(path) !== undefined || INTERFACE_FILE.test(path)) && !/\.min\.js$/.test(path);
}
