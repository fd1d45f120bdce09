import type { Change } from './change.ts';

const BOT =
  /\[bot\]|(^|[\s._-])bot(@|$)|^(dependabot|renovate|greenkeeper|github-actions|pre-commit-ci|snyk-bot|codecov)/i;
const LONGEST_RELEASE_TITLE = 200;
const VERSION = String.raw`v?\d+\.\d+[\w.+-]*`;
const RELEASE = new RegExp(
  String.raw`^\W*(\w+(\([^)]*\))?: *)?((prepare|preparing|prep)( for)? |bump(ed)? (version )?(to )?)?((release|version|publish)\W*)*(\S+[ @])?${VERSION}( release)?\W*( \(#\d+\))?$|^version packages\b|^\[maven-release-plugin\]`,
  'i',
);

export const REASONS = {
  period: 'outside the period',
  bot: 'made by a bot',
  revert: 'a revert, or reverted',
  docs: 'documentation only',
  bump: 'a pure bump',
  noSource: 'tests or tooling only',
  gone: 'the commit that it landed as is gone',
  release: 'a release or its notes',
} as const;

export function isBot(name: string): boolean {
  return BOT.test(name);
}

export function isRevert(title: string): boolean {
  return /^\W*(\w+(\([^)]*\))?: *)?revert(s|ed|ing)?\b/i.test(title);
}

export function isRelease(title: string): boolean {
  if (title.length > LONGEST_RELEASE_TITLE) return false;
  if (/^\W*(\S+ ){0,2}release notes\b|^\W*changelog for\b/i.test(title)) return true;
  // A title that merely ends in a version, such as "Support 1.2", is no release.
  return (
    /^\W*(\w+(\([^)]*\))?: *)?(v?\d|prep|bump|release|version|publish|\[?maven)/i.test(title) && RELEASE.test(title)
  );
}

/** Why a change cannot be a part of a coordinated one, if it cannot. */
export function reasonToDrop(change: Pick<Change, 'byBot' | 'reverted' | 'files' | 'title'>): string | undefined {
  const { source, test, manifest, docs, tooling } = change.files;
  if (change.byBot) return REASONS.bot;
  if (change.reverted) return REASONS.revert;
  if (source <= 2 && test === 0 && isRelease(change.title)) return REASONS.release;
  if (source > 0) return undefined;
  if (docs > 0 && test + manifest + tooling === 0) return REASONS.docs;
  return manifest > 0 && test === 0 ? REASONS.bump : REASONS.noSource;
}
