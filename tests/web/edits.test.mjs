// Marks, left-out photos and the placement, each through a run and checked against the built-in scene's cameras.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import {
  drag,
  launchBrowser,
  openPage,
  PICTURE,
  press,
  program,
  projected,
  readJson,
  resurface,
  runFromPage,
  scratchFolder,
  settled,
  startViewer,
} from './support.mjs';

const scratch = scratchFolder();
const [set, photos, out] = ['set', 'photos', 'out'].map((name) => join(scratch, name));
const [WIDTH, HEIGHT] = [320, 240];
resurface('render', set, '--views', '5', '--width', String(WIDTH));
execFileSync('cp', ['-r', join(set, 'visualize'), photos]);
resurface('run', photos, '-o', out, '--until', 'sparse', '--set', 'depth.max_size=160');
const browser = await launchBrowser();
const viewer = await startViewer(out);

const nameOf = (photo) => `${String(photo).padStart(8, '0')}.jpg`;
const PLACES = { A: [-0.8, -0.6, 0], B: [0.8, -0.6, 0], C: [0, 0.8, 0] };

async function mark(page, point, photo) {
  await page.getByLabel('Photo', { exact: true }).selectOption({ index: photo });
  await settled(page);
  await page.getByLabel('Point to mark').fill(point);
  const [x, y] = projected(set, photo, PLACES[point]);
  await drag(page, PICTURE, [x / WIDTH, y / HEIGHT]);
  await page.getByText(`Marked ${point} in ${nameOf(photo)}`).waitFor();
}

const rowsOf = (file) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => line.split(' ').map(Number));

// Of a camera's centre, from COLMAP's quaternion and translation.
function centreOf(index) {
  const [, w, x, y, z, ...t] = rowsOf(join(out, 'sparse/images.txt'))[2 * index];
  const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
  const once = cross([-x, -y, -z], t);
  const twice = cross([-x, -y, -z], once);
  return [0, 1, 2].map((i) => -(t[i] + 2 * w * once[i] + 2 * twice[i]));
}

const apart = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));

function trueCentreOf(photo) {
  const model = join(scratch, 'given');
  resurface('run', set, '-o', model, '--until', 'sparse');
  resurface('export', model, join(scratch, 'given.json'));
  return readJson(scratch, 'given.json')
    .frames[photo].transform_matrix.slice(0, 3)
    .map((row) => row[3]);
}

test('two marks predict the others, and a scale bar gives the next run its scale', async (context) => {
  const { page } = await openPage(context, browser, `${viewer.url}#step=Marks`);
  for (const photo of [0, 4]) for (const point of Object.keys(PLACES)) await mark(page, point, photo);
  const address = new URL(viewer.url);
  address.pathname = '/api/edits/predicted/2';
  const [x, y] = (await (await fetch(address)).json()).A;
  assert.ok(apart([x + 0.5, y + 0.5], projected(set, 2, PLACES.A)) < 1);
  assert.equal((await fetch(new URL('api/edits', viewer.origin))).status, 403);

  await page.getByLabel('From').fill('A');
  await page.getByLabel('To', { exact: true }).fill('B');
  await page.getByLabel('Length').fill('160 cm');
  await press(page, 'Add scale bar');
  await runFromPage(page);
  assert.equal(readJson(out, 'report.json').units, 'metres');
  assert.ok(Math.abs(apart(centreOf(0), centreOf(4)) / apart(trueCentreOf(0), trueCentreOf(4)) - 1) < 0.01);
});

test('the model is turned and cropped, and a photo left out and put back', async (context) => {
  const { page } = await openPage(context, browser, `${viewer.url}#step=Placement`);
  const [x, y, z] = centreOf(0);
  await page.getByLabel('Turn', { exact: true }).fill('90');
  await page.getByLabel('Crop to the box').check();
  await page.getByLabel('Most x').fill('0');
  await press(page, 'Save placement', 'Run');
  await page.getByLabel('Photo to leave out').selectOption(nameOf(3));
  await press(page, 'Leave out');
  const warningsOfExport = () => String(spawnSync(program, ['export', out, join(scratch, 'points.xyz')]).stderr);
  assert.match(warningsOfExport(), /edits are not in this result/);
  await runFromPage(page);
  assert.ok(apart(centreOf(0), [-y, x, z]) < 0.05);
  assert.deepEqual(
    readJson(out, 'report.json').photos.skipped.map(({ file }) => file),
    [nameOf(3)],
  );
  assert.doesNotMatch(warningsOfExport(), /warning/);
  const [least, , , most] = readJson(out, 'edits.json').placement.crop;
  const across = rowsOf(join(scratch, 'points.xyz')).map(([value]) => value);
  assert.ok(Math.abs(Math.max(...across) - most) < 0.05 * (most - least));

  await press(page, `Put back ${nameOf(3)}`, 'Placement');
  assert.equal(await page.getByLabel('Turn', { exact: true }).inputValue(), '0');
  await press(page, 'Clear placement');
  assert.deepEqual(Object.keys(readJson(out, 'edits.json').left_out), []);
});

test('a table of control points takes its marks from the page, and the report sums their errors', async (context) => {
  const table = join(scratch, 'table.txt');
  writeFileSync(
    table,
    ['local', ...Object.entries(PLACES).map(([name, place]) => `${name} ${place.join(' ')}`)].join('\n'),
  );
  resurface('run', photos, '-o', out, '--until', 'sparse', '--control', table);
  assert.equal(readJson(out, 'report.json').control.points.length, 3);
  const [a, b] = [centreOf(2), trueCentreOf(2)];
  assert.ok(Math.abs(Math.hypot(...a) - Math.hypot(...b)) < 0.05, `${a} ${b}`);

  const { page } = await openPage(context, browser, pathToFileURL(join(out, 'report.html')).href);
  const [label, ...sums] = await page.locator('#control tfoot tr').first().locator('th, td').allInnerTexts();
  assert.equal(label, 'RMS of 3 control points');
  const stated = readJson(out, 'report.json').control.control_rms_metres;
  assert.ok(sums.length === 3 && sums.every((sum, axis) => Math.abs(sum - stated[axis]) < 0.001), `${sums}`);
  assert.equal(await page.locator('.maps canvas').count(), 3);

  writeFileSync(join(out, 'edits.json'), '{"format": 1, "marks": {"A": {"a.jpg": [1]}}}');
  assert.throws(() => resurface('run', photos, '-o', out), /edits.json is damaged/);
});
