import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { lockstep } from '../support/command.ts';
import { folder } from '../support/files.ts';
import { lacks } from '../support/machine.ts';
import { attempts, detailedRun, runOf } from './runs.ts';

const MARKUP = '</script></noscript><!--<img src=x onerror="document.title=1"><script>document.title=1</script>';

async function pageOf(run) {
  const file = path.join(folder(), 'report.html');
  expect((await lockstep(['report', run, '--html', file])).status).toBe(0);
  return pathToFileURL(file).href;
}

it('replaces no file that is not a page', async () => {
  const file = path.join(detailedRun(''), 'run.json');
  const before = readFileSync(file, 'utf8');
  expect((await lockstep(['report', path.dirname(file), '--html', file])).status).toBe(2);
  expect(readFileSync(file, 'utf8')).toBe(before);
});

describe.skipIf(lacks('chromium'))('the page, in Chromium', () => {
  const faults = [];
  let browser: Browser;
  let page: Page;
  let address = '';

  beforeAll(async () => {
    const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
    [browser, address] = await Promise.all([chromium.launch({ executablePath }), pageOf(detailedRun(MARKUP))]);
    page = await browser.newPage({ offline: true, colorScheme: 'light' });
    page.setDefaultTimeout(120_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => faults.push(message.text()));
    page.on('request', (request) => /^data:|report\.html/.test(request.url()) || faults.push(request.url()));
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser?.close());

  const card = (title) => page.locator('.card', { has: page.getByRole('heading', { name: title, exact: true }) });
  const heading = (name) => page.getByRole('heading', { name }).first().waitFor();
  const open = async (hash = '', url = address) => {
    await page.goto('about:blank');
    await page.goto(`${url}${hash}`);
    await page.locator('main .card').first().waitFor();
  };

  it('ranks the agents, and draws the modes, the cost and the grid', async () => {
    await open();
    expect(await page.locator('.headline').allInnerTexts()).toEqual(['100.00%', '0.00%']);
    expect(await page.locator('.board tbody tr').first().innerText()).toMatch(/unknown.*1 error/s);
    expect(await page.locator('.segment').allInnerTexts()).toEqual(['≠ 100%']);
    expect(await page.locator('.plot circle').count()).toBe(1);
    expect(await page.locator('.grid .mark').allInnerTexts()).toEqual(['✓', '≠', '!']);
    await page.getByLabel('Rank on').selectOption('cross-language');
    expect(await card('Leaderboard').innerText()).toContain('nothing scored');
  });

  it('opens a trial from its link, with all that the agent wrote as text', async () => {
    await open('#trial=failed');
    await page.getByText('The agent’s output').click();
    await page.getByText(`log ${MARKUP}`).waitFor();
    const text = await page.locator('main').innerText();
    for (const start of [
      'agent',
      'app calls lib.parse',
      'TypeError',
      '+lib.parse();',
      'I will look.',
      'ls',
      'listing',
    ]) {
      expect(text).toContain(`${start} ${MARKUP}`);
    }
    expect(await page.locator('.beside').first().innerText()).toMatch(/Submitted.*41\n--- old.*Reference.*parseList/s);
    expect(await page.locator('img, main script').count()).toBe(0);
    expect(await page.title()).toBe('failed · Lockstep');
  });

  it('shows an instance’s necessity matrix', async () => {
    await open('#instance=cookies');
    const rows = await page.locator('.matrix tbody tr').allInnerTexts();
    expect(rows.map((row) => row.replace(/\s+/g, ' ').trim()).slice(1)).toEqual([
      '● patched ○ base 1/2 0/0 not solved',
      '○ base ● patched 0/2 0/0 not solved',
      '● patched ● patched 2/2 0/0 ✓ solved',
    ]);
  });

  it('filters, and keeps the filter in the address', async () => {
    await open();
    await page.getByLabel('Any outcome').selectOption('error');
    await page.reload();
    await heading('Trials');
    expect(await page.locator('.trials th a').allInnerTexts()).toEqual(['queue']);
    await page.locator('.segment').click();
    await page.locator('.trials th a', { hasText: 'cookies' }).waitFor();
    expect(await page.locator('.trials th a').count()).toBe(1);
  });

  it('works by keyboard alone', async () => {
    await open();
    await page.keyboard.type('/cookies');
    for (const key of ['Escape', 'j', 'Enter']) await page.keyboard.press(key);
    await heading('Cross-repo inconsistency');
    await page.keyboard.press('j');
    await heading('Resolved');
    expect(await page.locator('nav').innerText()).toContain('2 of 2');
    await page.keyboard.press('Escape');
    await heading('Leaderboard');
    await page.keyboard.press('ArrowDown');
    expect(await page.locator(':focus').getAttribute('href')).toBe('#q=cookies&trial=solved');
  });

  it('follows the system’s theme until told otherwise', async () => {
    await open();
    const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 99);
    expect(await isDark()).toBe(false);
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await isDark()).toBe(true);
    await page.keyboard.press('t');
    expect(await isDark()).toBe(false);
  });

  it('lists a large run a page at a time, and finds each trial’s own details', async () => {
    const files = { 'trials/x--a--40/agent.log': 'the last one' };
    await open('', await pageOf(runOf(attempts('x', 'RU'.repeat(20)), { files })));
    await page.getByRole('button', { name: 'Show 15 more' }).click();
    await page.locator('.trials th a').nth(39).click();
    expect(await card('Trajectory').innerText()).toContain('the last one');
  });
});
