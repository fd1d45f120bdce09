import { git } from '../../git/git.ts';
import { readObjects } from '../../git/objects.ts';
import { looseJson, looseToml, tableAt, textOf } from '../../languages/shared/loose.ts';

/** SPDX's word for a licence that is there but was not identified. */
const UNIDENTIFIED = 'NOASSERTION';

const EXPRESSION = /^\(?[\w.+-]+( (OR|AND|WITH) \(?[\w.+-]+\)?)*\)?$/;

/** A licence's title comes before those that it mentions, so the earliest match wins. */
const WORDINGS: [string, RegExp][] = [
  ['AGPL-3.0', /gnu affero general public license version 3/],
  ['LGPL-3.0', /gnu lesser general public license version 3/],
  ['LGPL-2.1', /gnu lesser general public license version 2\.1/],
  ['GPL-3.0', /gnu general public license version 3/],
  ['GPL-2.0', /gnu general public license version 2/],
  ['Apache-2.0', /apache license,? version 2\.0/],
  ['MPL-2.0', /mozilla public license,? (version|v\.) 2\.0/],
  ['EPL-2.0', /eclipse public license - v 2\.0/],
  ['BlueOak-1.0.0', /blue oak model license/],
  ['Unlicense', /free and unencumbered software released into the public domain/],
  ['CC0-1.0', /cc0 1\.0 universal/],
  ['MIT', /permission is hereby granted, free of charge, to any person/],
  [
    'ISC',
    /permission to use, copy, modify, and(\/or)? distribute this software for any purpose with or without fee is hereby granted, provided/,
  ],
  ['BSD-4-Clause', /redistribution and use in source and binary forms.*all advertising materials/],
  ['BSD-3-Clause', /redistribution and use in source and binary forms.*endorse or promote/],
  ['BSD-2-Clause', /redistribution and use in source and binary forms/],
];

export function identifyLicence(text: string): string {
  const words = text
    .slice(0, 20_000)
    .toLowerCase()
    .replace(/[\s*#>]+/g, ' ');
  const found = WORDINGS.map(([id, wording]) => ({ id, at: words.search(wording) })).filter(({ at }) => at >= 0);
  return found.sort((a, b) => a.at - b.at)[0]?.id ?? UNIDENTIFIED;
}

/** The SPDX expression of a commit's licence, from its manifest or else its licence files. Null if it states none. */
export async function licenceAt(gitDir: string, commit: string): Promise<string | null> {
  const names = (await git(gitDir, ['ls-tree', '-z', '--name-only', commit])).split('\0');
  const files = names.filter((name) => /^((un)?licen[cs]e|copying|mit-license)[\w.-]*$/i.test(name));
  const wanted = ['package.json', 'Cargo.toml', 'pyproject.toml', ...files].map((name) => `${commit}:${name}`);
  const [npm = '', cargo = '', python = '', ...texts] = (await readObjects(gitDir, wanted)).map(
    (blob) => blob?.toString() ?? '',
  );
  const tables = [looseJson(npm), tableAt(looseToml(cargo), 'package'), tableAt(looseToml(python), 'project')];
  const declared = tables
    .map(({ license }) => textOf(license)?.replaceAll('/', ' OR '))
    .find((each) => EXPRESSION.test(each ?? ''));
  const identified = [...new Set(texts.map(identifyLicence))].filter((id) => id !== UNIDENTIFIED);
  // "BSD" names no one licence.
  if (declared && declared !== 'BSD') return declared;
  // Whether several files are a choice or all apply, their texts do not say. Assume the stricter.
  return identified.join(' AND ') || (declared || files.length > 0 ? UNIDENTIFIED : null);
}
