// From photos to a download without leaving the page. Each test goes on from the one before.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  PICTURE,
  SCENE,
  button,
  drag,
  launchBrowser,
  openPage,
  openStep,
  press,
  readJson,
  resurface,
  runFromPage,
  scratchFolder,
  startViewer,
} from './support.mjs';

const scratch = scratchFolder();
const [set, photos, out, temporary] = ['set', 'photos', 'out', 'temporary'].map((name) => join(scratch, name));

resurface('render', set, '--views', '5', '--width', '280');
execFileSync('cp', ['-r', join(set, 'visualize'), photos]);
const browser = await launchBrowser();
mkdirSync(temporary);
process.env.TMPDIR = temporary;
const viewer = await startViewer(photos, '-o', out);
delete process.env.TMPDIR;

async function measure(page, step) {
  await press(page, step);
  if ((await button(page, 'Measure').getAttribute('aria-pressed')) === 'false') await press(page, 'Measure');
  await drag(page, SCENE, [0.47, 0.55]);
  await drag(page, SCENE, [0.55, 0.56]);
  return Number(await page.getByLabel('Distance').inputValue());
}

async function setScale(page, text) {
  await page.getByLabel('Distance').fill(text);
  await press(page, 'Set scale');
}

async function download(page, label) {
  await page.getByLabel('Format').selectOption(label);
  if (label.startsWith('Floor plan')) await page.getByLabel('Height of the cut').fill('2 cm');
  const [file] = await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);
  return { name: file.suggestedFilename(), path: await file.path() };
}

test('the command says what is wrong with its folders', async () => {
  await assert.rejects(startViewer(photos), /no finished run.*resurface view PHOTOS -o DIR/);
  await assert.rejects(startViewer(join(scratch, 'absent'), '-o', out), /absent does not exist/);
});

test('a first run is started and cancelled', async (context) => {
  // A mask that is a pipe holds the run until the test closes it.
  const gate = join(photos, 'masks/00000000.png');
  mkdirSync(join(photos, 'masks'));
  execFileSync('mkfifo', [gate]);
  const { page } = await openPage(context, browser, viewer.url);
  assert.equal(await openStep(page), 'Run');
  assert.ok(await button(page, 'Summary').isDisabled());
  assert.ok(!existsSync(out));
  await press(page, 'Start');
  const held = await open(gate, 'w');
  try {
    assert.match(await page.innerText('aside'), /Running/);
    const second = await fetch(viewer.api('run'), {
      method: 'POST',
      headers: { origin: viewer.origin },
      body: '{}',
    });
    assert.match(await second.text(), /a run is under way/);
    await press(page, 'Cancel');
    assert.match(await page.innerText('aside'), /Cancelling/);
  } finally {
    await held.close();
  }
  await page.locator('main').getByText('The run was cancelled').waitFor();
  assert.ok(!existsSync(join(out, 'report.json')));
  rmSync(join(photos, 'masks'), { recursive: true });
});

test('a run that cannot start says why', async (context) => {
  const other = await startViewer(photos, '-o', set);
  const { page } = await openPage(context, browser, other.url);
  await press(page, 'Start');
  assert.match(await page.innerText('main .error'), /was not made by resurface/);
});

test('a first run shows its progress and then its result', async (context) => {
  const { page } = await openPage(context, browser, viewer.url);
  await page.getByLabel('Quality').selectOption('preview');
  await runFromPage(page, 'Start');
  assert.match(await page.getByRole('log').innerText(), /sparse .* 5 of 5 cameras[^]*Verdict/);
  assert.match(readFileSync(join(out, 'options.toml'), 'utf8'), /max_size = 800/);
  const status = await (await fetch(viewer.api('run'))).json();
  assert.equal(status.stage, readJson(out, 'report.json').stages.at(-1).name);
  await page.getByRole('link', { name: 'Look at the result' }).click();
  assert.match(await page.innerText('.figures'), /5 of 5/);
});

test('a length is read with its comma and its unit, and the scale is shown and cleared', async (context) => {
  const { page } = await openPage(context, browser, viewer.url);
  assert.match(await page.innerText('nav'), /Scale: arbitrary/);
  const [inCloud, distance] = [await measure(page, 'Fused cloud'), await measure(page, 'Model')];
  assert.ok(Math.abs(inCloud / distance - 1) < 0.15, `${inCloud} and ${distance}`);
  const metresAfter = async (text) => {
    await setScale(page, text);
    return Number((readJson(out, 'scale.json').factor * distance).toPrecision(3));
  };
  for (const [text, metres] of [
    ['1,5', 1.5],
    ['20 cm', 0.2],
    ['0,125m', 0.125],
    [' 10 IN ', 0.254],
    ['3', 3],
  ])
    assert.equal(await metresAfter(text), metres, text);
  for (const text of ['1,500', '1.2.3', '20 cats', '-1', '0', '']) {
    assert.equal(await metresAfter(text), 3, text);
    assert.match(await page.innerText('footer .bad'), /The scale was not set: .*(may mean|not a length)/);
  }
  await page.reload();
  await page.getByText(`Scale: × ${Number(readJson(out, 'scale.json').factor.toPrecision(5))}`).waitFor();
  await press(page, 'Clear scale');
  assert.ok(!existsSync(join(out, 'scale.json')));
  assert.match(await page.innerText('nav'), /Scale: arbitrary/);
});

test('scale by touch, run, export', async (context) => {
  const { page } = await openPage(context, browser, `${viewer.url}#step=Model`, { hasTouch: true });
  await button(page, 'Measure').tap();
  const { width, height } = await page.locator(SCENE).boundingBox();
  for (const x of [0.47, 0.55]) await page.locator(SCENE).tap({ position: { x: x * width, y: 0.55 * height } });
  await setScale(page, String(4 * (await page.getByLabel('Distance').inputValue())));
  await runFromPage(page);
  assert.ok(readJson(out, 'report.json').stages.every(({ cached }) => cached));
  await press(page, 'Export');
  await page.getByLabel('Units').selectOption('cm');
  const { name, path } = await download(page, 'Cameras: COLMAP');
  assert.equal(name, 'model-colmap.zip');
  assert.ok(Math.abs(JSON.parse(execFileSync('unzip', ['-p', path, 'frame.json'])).scale - 400) < 0.1);
});

test('every format downloads as the command writes it, and a refusal is shown', async (context) => {
  const { page } = await openPage(context, browser, `${viewer.url}#step=Export`, { expectsRefusals: true });
  const files = new Map();
  for (const label of await page.getByLabel('Format').locator('option').allInnerTexts()) {
    const { name, path } = await download(page, label);
    assert.ok(readFileSync(path).length > 500, label);
    if (!files.has(name)) files.set(name, path);
  }
  for (const [name, ...more] of [['model.glb'], ['model.stl'], ['points.ply', '--what', 'points']]) {
    resurface('export', out, join(scratch, name), ...more);
    assert.ok(readFileSync(files.get(name)).equals(readFileSync(join(scratch, name))), name);
  }
  const listed = (name) =>
    execFileSync('unzip', ['-Z1', files.get(name)], { encoding: 'utf8' })
      .trim()
      .split('\n');
  assert.deepEqual(listed('model-obj.zip'), ['model.mtl', 'model.obj', 'model_0.jpg']);
  for (const what of ['ortho', 'dsm', 'dtm'])
    assert.deepEqual(listed(`${what}-geotiff.zip`), [`${what}.tif`, `${what}.tif.json`]);
  assert.ok(listed('model-nerfstudio.zip').includes('images/00000004.jpg'));
  await page.getByLabel('Format').selectOption('Textured model: GLB');
  await page.getByLabel('Units').selectOption('mm');
  await press(page, 'Download');
  assert.match(await page.innerText('footer .bad'), /Nothing was exported: model.glb cannot be in mm.*Clear “Units”/);
  await page.getByLabel('Units').selectOption('');
  await page.getByLabel('Format').selectOption('Surface model: GeoTIFF');
  await page.getByLabel('Resolution').fill('25 cm');
  const { path } = await download(page, 'Surface model: GeoTIFF');
  execFileSync('unzip', ['-q', path, '-d', join(scratch, 'dsm')]);
  assert.equal(JSON.parse(execFileSync('gdalinfo', ['-json', join(scratch, 'dsm/dsm.tif')])).geoTransform[1], 0.25);
  for (const [crs, reason] of [
    ['EPSG:32631', /“Coordinate system” needs a model that is placed on the Earth/],
    ['+init=a.txt:1', /as a code/],
  ]) {
    await page.getByLabel('Coordinate system').fill(crs);
    await press(page, 'Download');
    assert.match(await page.innerText('footer .bad'), reason);
    assert.doesNotMatch(await page.innerText('footer .bad'), /--/);
  }
  await page.getByLabel('Facade').check();
  const asked = page.waitForRequest(/export\?/);
  await press(page, 'Download');
  const { facade, crs } = (await asked).postDataJSON();
  assert.deepEqual([facade, crs], [true, '']);
  assert.deepEqual(readdirSync(temporary), []);
});

test('an open page follows a run from the command line, and says that it dropped the scale', async (context) => {
  const { page } = await openPage(context, browser, `${viewer.url}#step=Keypoints&photo=00000003.jpg`);
  const earlier = (await fetch(viewer.api('report'))).headers.get('x-resurface-run');
  rmSync(join(photos, '00000000.jpg'));
  // A scale follows the cameras that it was set for, which here are made strangers.
  const scale = join(out, 'scale.json');
  writeFileSync(scale, readFileSync(scale, 'utf8').replaceAll('.jpg', '.png'));
  resurface('run', photos, '-o', out, '--until', 'sparse');
  await page.getByText('dropped the scale that you set').waitFor();
  await page.getByText('00000003.jpg: Dark blobs').waitFor();
  assert.equal(await page.locator(PICTURE).count(), 1);
  await press(page, 'Cameras', 'Summary');
  assert.match(await page.innerText('.figures'), /4 of 4/);
  assert.equal(await page.locator(SCENE).count(), 1);
  const stale = await fetch(viewer.api('photo/0'), { headers: { 'x-resurface-run': earlier } });
  assert.equal(stale.status, 412);
  await press(page, 'Forget it');
  assert.equal(await page.innerText('aside'), '');
});

test('a stage that an unfinished run has replaced is not called damaged', async () => {
  const report = join(out, 'report.json');
  const finished = readFileSync(report);
  copyFileSync(join(set, 'visualize/00000000.jpg'), join(photos, '00000000.jpg'));
  resurface('run', photos, '-o', out, '--until', 'match');
  writeFileSync(report, finished);
  assert.match(await (await fetch(viewer.api('pairs'))).text(), /another run, which has not ended/);
});
