import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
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

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  return chromium.launch({ executablePath, args: ['--enable-unsafe-swiftshader', '--disable-quic'] });
}

// The page, with what it complains of and every address that it asks for.
export async function openPage(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  const [errors, requests] = [[], []];
  page.setDefaultTimeout(90000);
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  return { page, errors, requests };
}

export function startViewer(folder) {
  const server = spawn(program, ['view', folder]);
  return new Promise((resolve, reject) => {
    let said = '';
    server.on('exit', () => reject(new Error(said)));
    server.stderr.on('data', (text) => {
      const url = (said += text).match(/http:\S+\/(?= )/)?.[0];
      if (url) resolve({ url, stop: () => server.kill() });
    });
  });
}

// Once the page is at rest, and has drawn.
export async function settled(page) {
  await page.waitForSelector('main[aria-busy=false]', { state: 'attached' });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

export async function press(page, name) {
  await page.getByRole('button', { name, exact: true }).click();
  await settled(page);
}

// From one place to another, both as shares of the element.
export async function drag(page, selector, from, to) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  if (to) await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 4 });
  await page.mouse.up();
}
