import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { drag, launchBrowser, openPage, press, resurface, scratchFolder, settled, startViewer } from './support.mjs';

const scratch = scratchFolder();
const [set, out] = [join(scratch, 'set'), join(scratch, 'out')];
const markup = '00000002 "<img src=x onerror=console.error(1)>&amp;<!--<script>';
const run = (...more) => resurface('run', set, '-o', out, '--set', 'features.count=2000', ...more);
const reportJson = () => JSON.parse(readFileSync(join(out, 'report.json')));

resurface('render', set, '--views', '5', '--width', '400');
renameSync(join(set, 'visualize/00000002.jpg'), join(set, `visualize/${markup}.jpg`));
renameSync(join(set, 'txt/00000002.txt'), join(set, `txt/${markup}.txt`));
writeFileSync(join(set, 'visualize/stray.jpg'), '');
run();
const browser = await launchBrowser();
const viewer = await startViewer(out);
after(() => Promise.all([viewer.stop(), browser.close()]));

// A picture of something is a larger file than one of the backdrop.
const shotOf = (page) => page.locator('canvas').screenshot({ type: 'jpeg', quality: 80 });

test('the report opens from a file, with a preview that turns', async () => {
  const { page, errors, requests } = await openPage(browser, pathToFileURL(join(out, 'report.html')).href);
  assert.equal(await page.locator('#stages tbody tr').count(), 9);
  assert.match(await page.locator('h1 + .verdict').innerText(), /^Verdict: good/);
  const rows = await page.locator('#photos tbody tr').allInnerTexts();
  assert.equal(rows.length, 6);
  assert.ok(rows[2].startsWith(`${markup}.jpg`));
  assert.match(rows[5], /stray.jpg.*camera file/s);
  const before = await shotOf(page);
  assert.ok(before.length > 30000);
  await drag(page, 'canvas', [0.5, 0.5], [0.6, 0.5]);
  assert.notDeepEqual(await shotOf(page), before);
  assert.deepEqual([errors, requests.length], [[], 1]);
  await page.close();
});

const steps = [
  'Keypoints',
  'Next',
  'Matches',
  'Next',
  'Cameras',
  'Residuals',
  'Depth maps',
  'Normals',
  'Confidence',
  'Edges and weak texture',
  'Fused cloud',
  'Votes',
  'Curve',
  'Junction',
  'Rejected',
  'Mesh',
  'Before the cut',
  'Model',
  'Summary',
];

test('the viewer shows every stage', async () => {
  const { page, errors, requests } = await openPage(browser, viewer.url);
  const seen = new Set();
  for (const name of steps) {
    await press(page, name);
    const shot = await shotOf(page);
    assert.ok(shot.length > 8000, `${name} is blank`);
    assert.ok(!seen.has(shot.toString('base64')), `${name} shows what an earlier step did`);
    seen.add(shot.toString('base64'));
    assert.equal(await page.locator('footer .bad').count(), 0, name);
  }
  assert.ok((await page.innerText('#photos')).includes(markup));
  assert.deepEqual(errors, []);
  assert.deepEqual(
    requests.filter((url) => !url.includes(viewer.url)),
    [],
  );
  await page.close();
});

test('the viewer shows a run of the first release', async (context) => {
  const folder = scratchFolder();
  execFileSync('tar', ['-xJf', fileURLToPath(new URL('../data/run-of-fd99df0.tar.xz', import.meta.url)), '-C', folder]);
  const report = join(folder, 'run/report.json');
  const moved = readFileSync(report, 'utf8').replaceAll(/file:[^"]*\/(set|run)\//g, `${pathToFileURL(folder)}/$1/`);
  writeFileSync(report, moved);
  const old = await startViewer(join(folder, 'run'));
  context.after(old.stop);
  const state = await fetch(new URL('api/state', old.url));
  assert.deepEqual(await state.json(), { scale: 2.5, masked: [false, true, false] });
  const { page, errors } = await openPage(browser, old.url);
  for (const name of steps) {
    await press(page, name);
    assert.equal(await page.locator('footer .bad').count(), 0, name);
  }
  assert.deepEqual(errors, []);
  await page.close();
});

test('a click draws the epipolar line, which passes through the same point', async () => {
  const { page, errors } = await openPage(browser, viewer.url);
  await press(page, 'Matches');
  // Where a photo shows the scene's origin: the last column of its matrix.
  const originIn = (photo) => {
    const words = readFileSync(join(set, `txt/0000000${photo}.txt`), 'utf8').split(/\s+/);
    return [words[4] / words[12] + 0.5, words[8] / words[12] + 0.5];
  };
  const [first, second] = [originIn(0), originIn(1)];
  const answer = page.waitForResponse(/line/);
  await drag(page, 'main canvas', [first[0] / 800, first[1] / 300]);
  const line = await (await answer).json();
  assert.ok(line.every(([x]) => x >= 400));
  assert.ok(Math.min(...line.map(([x, y]) => Math.hypot(x - 400 - second[0], y - second[1]))) < 2);
  await settled(page);
  assert.match(await page.innerText('footer'), /must lie on this line/);
  assert.deepEqual(errors, []);
  await page.close();
});

test('two clicks measure a distance and set the scale of exports', async () => {
  const { page, errors } = await openPage(browser, viewer.url);
  const distances = [];
  for (const step of ['Fused cloud', 'Model']) {
    await press(page, step);
    if (distances.length === 0) await press(page, 'Measure');
    await drag(page, 'canvas', [0.45, 0.6]);
    await drag(page, 'canvas', [0.58, 0.62]);
    distances.push(Number(await page.getByLabel('Distance').inputValue()));
  }
  assert.ok(distances[0] > 0.2 && Math.abs(distances[0] / distances[1] - 1) < 0.1, String(distances));
  await page.getByLabel('Distance').fill(String(4 * distances[1]));
  await press(page, 'Set scale');
  resurface('export', out, join(scratch, 'cameras'), '--what', 'cameras');
  assert.ok(Math.abs(JSON.parse(readFileSync(join(scratch, 'cameras/frame.json'))).scale - 4) < 0.001);
  assert.deepEqual(errors, []);
  await page.close();
});

test('the server answers only its own page, and serves no path', async () => {
  const { port } = new URL(viewer.url);
  const statusOf = (method, path, headers = {}) =>
    new Promise((resolve, reject) => {
      const asked = request({ host: '127.0.0.1', port, method, path, headers }, (response) =>
        resolve(response.resume().statusCode),
      );
      asked.on('error', reject).end(method === 'POST' ? '{"factor":4}' : undefined);
    });
  const own = `http://127.0.0.1:${port}`;
  assert.equal(await statusOf('GET', '/api/report', { host: 'localhost:9' }), 200);
  assert.equal(await statusOf('POST', '/api/scale', { origin: own }), 200);
  assert.equal(await statusOf('GET', '/api/report', { host: `localhost.example:${port}` }), 403);
  assert.equal(await statusOf('GET', '/api/photo/0', { 'sec-fetch-site': 'cross-site' }), 403);
  assert.equal(await statusOf('POST', '/api/scale', { origin: 'http://other.example' }), 403);
  assert.equal(await statusOf('POST', '/api/scale'), 403);
  assert.equal(await statusOf('POST', '/api/mask/0/cut', { origin: own }), 400);
  for (const path of ['/report.json', '/../set/txt/00000000.txt', '/api/photo/5', '/api/photo/..%2f..%2fx'])
    assert.equal(await statusOf('GET', path), 404, path);
  const listening = readFileSync('/proc/net/tcp', 'utf8');
  assert.ok(
    listening.includes(`0100007F:${Number(port).toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`),
  );
});

test('a mask is drawn, saved, and used by the next run', async () => {
  const { page, errors } = await openPage(browser, viewer.url);
  const keptAt = (x, y) =>
    page.evaluate(
      async ([across, down]) => {
        const mask = await createImageBitmap(await (await fetch('/api/mask/0')).blob());
        const pen = new OffscreenCanvas(mask.width, mask.height).getContext('2d');
        pen.drawImage(mask, 0, 0);
        return pen.getImageData(across * mask.width, down * mask.height, 1, 1).data[0] > 0;
      },
      [x, y],
    );
  await press(page, 'Masks');
  await drag(page, 'main canvas', [0.2, 0.2], [0.8, 0.8]);
  await press(page, 'Keep');
  await drag(page, 'main canvas', [0.45, 0.5], [0.55, 0.5]);
  await press(page, 'Drop');
  await drag(page, 'main canvas', [0.3, 0.7], [0.4, 0.7]);
  await press(page, 'Save mask');
  assert.deepEqual([await keptAt(0.5, 0.5), await keptAt(0.35, 0.7), await keptAt(0.1, 0.9)], [true, false, false]);
  assert.deepEqual(readdirSync(join(out, 'masks')), ['00000000.jpg.png']);
  const coverage = () => reportJson().photos.usable[0].depth_coverage;
  const before = coverage();
  run();
  assert.ok(coverage() < 0.6 * before);
  assert.deepEqual([reportJson().stages[0].cached, reportJson().stages[1].photos_reused], [true, 4]);
  await press(page, 'Remove mask');
  assert.ok(!existsSync(join(out, 'masks/00000000.jpg.png')));
  assert.deepEqual(errors, []);
  await page.close();
});

test('a failed run has a report, and the viewer shows how far it got', async () => {
  assert.throws(() => run('--set', 'match.min_matches=10000'));
  const report = await openPage(browser, pathToFileURL(join(out, 'report-failed.html')).href);
  assert.match(await report.page.innerText('.error'), /no two photos agree/);
  const failed = await startViewer(out);
  after(failed.stop);
  const { page, errors } = await openPage(browser, failed.url);
  await press(page, 'Keypoints');
  assert.ok(await page.getByRole('button', { name: 'Cameras' }).isDisabled());
  assert.deepEqual([...errors, ...report.errors], []);
});
