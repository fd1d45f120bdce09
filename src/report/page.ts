import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError, messageOf } from '../instance/errors.ts';
import { sha256, unlessMissing, writeAtomically } from '../store/files.ts';
import { packagePath } from '../store/package.ts';
import { toMarkdown } from './markdown.ts';
import { readPageDetails } from './page-details.ts';
import type { Report } from './report.ts';
import type { Results } from './results.ts';
import { comparisonSections, furtherSections, sectionsOf } from './sections.ts';
import { DIMENSION_NAMES, tellingGroups } from './slices.ts';

const ASSETS = packagePath('assets/report');

/** JSON that cannot end the script element that holds it. */
function embedded(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** The page's modules as data URLs, so that one file holds them all with no bundler. */
async function importMap(): Promise<string> {
  const imports: Record<string, string> = {};
  for (const name of (await readdir(packagePath('assets/report'))).filter((file) => file.endsWith('.js')).sort()) {
    // A data URL has no folder for "./" to start from.
    const source = (await readFile(path.join(ASSETS, name), 'utf8')).replaceAll("from './", "from '");
    imports[name] = `data:text/javascript;base64,${Buffer.from(source).toString('base64')}`;
  }
  return embedded({ imports });
}

async function renderPage(results: Results, report: Report): Promise<string> {
  const { chunks, ...rows } = await readPageDetails(results);
  const groups = DIMENSION_NAMES.flatMap((by) => tellingGroups(report.agents, by).map((group) => ({ by, group })));
  const tables = { comparisons: comparisonSections(report), sections: furtherSections(report) };
  const data = embedded({ report, groups, ...tables, ...rows });
  // No text in the page can know a hash of itself, and the same runs still give the same file.
  const nonce = sha256(data);
  const plain = toMarkdown(sectionsOf(report), report.notes);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lockstep report</title>
<style nonce="${nonce}">${await readFile(path.join(ASSETS, 'page.css'), 'utf8')}</style>
<script type="importmap" nonce="${nonce}">${await importMap()}</script>
</head>
<body>
<noscript><main><p class="notice">This page needs JavaScript for all but these tables.</p><div class="prose">${plain}</div></main></noscript>
<script type="application/json" id="data">${data}</script>
${chunks.map((chunk, index) => `<script type="text/plain" id="chunk-${index}">${chunk}</script>`).join('\n')}
<script type="module" nonce="${nonce}">import 'main.js';</script>
</body>
</html>
`;
}

/** Writes one offline page. It replaces an earlier page, but no file of another kind. */
export async function writePage(file: string, results: Results, report: Report): Promise<void> {
  const existing = await unlessMissing(stat(file));
  if (existing?.isDirectory()) throw new InputError(`${file} is a folder. Name the page: --html report.html`);
  if (existing && existing.size > 0 && !/\.html?$/i.test(file)) {
    throw new InputError(`${file} exists and is not named like a page. Choose a name that ends in .html.`);
  }
  const page = await renderPage(results, report);
  await writeAtomically(file, page).catch((error) => {
    throw new InputError(`${file}: it cannot be written (${messageOf(error)})`);
  });
}
