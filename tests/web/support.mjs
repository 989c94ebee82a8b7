import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { chromium } from 'playwright-core';

export const program = process.env.RESURFACE ?? 'build/resurface';

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'resurface-web-'));
  after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function resurface(...words) {
  return execFileSync(program, words, { stdio: 'pipe' });
}

export const readJson = (...path) => JSON.parse(readFileSync(join(...path)));

// It ends with the file's tests, or with the test that starts it.
export async function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ['--enable-unsafe-swiftshader', '--disable-quic'] });
  after(() => browser.close());
  return browser;
}

// The page, with every address that it asks for. The test fails if a script of the page does, and unless it
// `expectsRefusals`, if a request does.
export async function openPage(context, browser, url, { expectsRefusals = false, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
  const [errors, requests] = [[], []];
  page.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT ?? 180000));
  page.on('console', (message) => {
    if (message.type() === 'error' && !(expectsRefusals && message.text().startsWith('Failed to load resource')))
      errors.push(message.text());
  });
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('request', (request) => requests.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  if (url.startsWith('http')) await settled(page);
  return { page, requests };
}

// The words follow `resurface view`.
export function startViewer(...words) {
  const server = spawn(program, ['view', ...words]);
  process.on('exit', () => server.kill());
  server.unref();
  return new Promise((resolve, reject) => {
    let said = '';
    server.on('exit', () => reject(new Error(said)));
    server.stderr.on('data', (text) => {
      const url = (said += text).match(/http:\S+(?= )/)?.[0];
      if (!url) return;
      for (const stream of server.stdio) stream.unref();
      const { origin, search } = new URL(url);
      const api = (route) => `${origin}/api/${route}${route.includes('?') ? search.replace('?', '&') : search}`;
      resolve({ url, origin, api, stop: () => server.kill() });
    });
  });
}

// Once the page is at rest, and has drawn.
export async function settled(page) {
  await page.waitForSelector('main[aria-busy=false]', { state: 'attached' });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });

export async function press(page, ...names) {
  for (const name of names) {
    await button(page, name).click();
    await settled(page);
  }
}

export const openStep = (page) => page.locator('nav [aria-pressed=true]').innerText();

export const chosenIn = (page, list) =>
  page.getByLabel(list, { exact: true }).evaluate((select) => select.selectedOptions[0].text);

// Runs from the page, and returns when the page has the result.
export async function runFromPage(page, start = 'Run again') {
  await press(page, 'Run', start);
  await page.getByText('The run has finished.').waitFor();
}

export const PICTURE = '.frame canvas';
export const SCENE = '.scene canvas[role=application]';

// From one place to another, both as shares of the element.
export async function drag(page, selector, from, to) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  if (to) await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 4 });
  await page.mouse.up();
  if (page.url().startsWith('http')) await settled(page);
}

// A picture of something is a larger file than one of the backdrop. Buttons are left out, since they show the focus.
export async function shotOf(page, selector = `${PICTURE}, ${SCENE}`) {
  const buttons = page.locator('.corner');
  await page.mouse.move(0, 0);
  return page.locator(selector).screenshot({ type: 'jpeg', quality: 80, mask: [buttons] });
}

// An image file's grey levels, by rows, at this size.
export function greysOf(bytes, width, height, ...operations) {
  const words = ['-', ...operations, '-colorspace', 'Gray', '-resize', `${width}x${height}!`, '-depth', '8', 'gray:-'];
  return execFileSync('convert', words, { input: bytes, maxBuffer: 1 << 26 });
}

export const meanDifference = (a, b) => a.reduce((sum, value, i) => sum + Math.abs(value - b[i]), 0) / a.length;

// Where a photo of the built-in scene shows a point, from the photo's corner.
export function projected(set, photo, point) {
  const matrix = readFileSync(join(set, `txt/${String(photo).padStart(8, '0')}.txt`), 'utf8').split(/\s+/);
  const [x, y, w] = [1, 5, 9].map((row) => [...point, 1].reduce((sum, value, i) => sum + value * matrix[row + i], 0));
  return [x / w + 0.5, y / w + 0.5];
}
