// Whom the viewer's server answers.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { resurface, scratchFolder, startViewer } from './support.mjs';

const scratch = scratchFolder();
const [set, out] = [join(scratch, 'set'), join(scratch, 'out')];
resurface('render', set, '--views', '3', '--width', '200');
resurface('run', set, '-o', out, '--until', 'sparse');
const viewer = await startViewer(out);
const { port, search: secret } = new URL(viewer.url);
const own = { origin: viewer.origin };

const statusOf = (method, path, headers = {}, body = '{"factor":4}') =>
  new Promise((resolve, reject) => {
    const asked = request({ host: '127.0.0.1', port, method, path, headers }, (response) =>
      resolve(response.resume().statusCode),
    );
    asked.on('error', reject).end(method === 'POST' ? body : undefined);
  });

test('the server answers only its own page, and serves no path', async () => {
  assert.equal(await statusOf('GET', `/api/report${secret}`, { host: 'localhost:9' }), 200);
  assert.equal(await statusOf('POST', `/api/scale${secret}`, own), 200);
  assert.equal(await statusOf('GET', `/api/report${secret}`, { host: `localhost.example:${port}` }), 403);
  assert.equal(await statusOf('GET', `/api/photo/0${secret}`, { 'sec-fetch-site': 'cross-site' }), 403);
  assert.equal(await statusOf('POST', `/api/scale${secret}`, { origin: 'http://other.example' }), 403);
  assert.equal(await statusOf('POST', `/api/scale${secret}`), 403);
  assert.equal(await statusOf('POST', `/api/mask/0/cut${secret}`, own), 400);
  for (const path of ['/report.json', '/../set/txt/00000000.txt', '/api/photo/3', '/api/photo/..%2f..%2fx'])
    assert.equal(await statusOf('GET', path + secret), 404, path);
  const listening = readFileSync('/proc/net/tcp', 'utf8');
  assert.ok(
    listening.includes(`0100007F:${Number(port).toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`),
  );
});

test('every request needs this server’s secret', async () => {
  const another = new URL((await startViewer(out)).url).search;
  assert.match(another, /^\?secret=[\da-f]{32}$/);
  const routes = [
    ['GET', 'report'],
    ['GET', 'photo/0'],
    ['POST', 'scale'],
    ['POST', 'mask/0/remove'],
    ['GET', 'run'],
    ['POST', 'run'],
    ['POST', 'run/cancel'],
    ['GET', 'export'],
    ['POST', 'export'],
    ['GET', 'export/1'],
  ];
  for (const [method, route] of routes) {
    for (const query of ['', '?secret=', another])
      assert.equal(await statusOf(method, `/api/${route}${query}`, own), 403, route + query);
  }
  assert.equal(await statusOf('GET', `/api/run${secret}`), 200);
  assert.equal(await statusOf('POST', `/api/export${secret}`, own, '{"format":"colmap"}'), 200);
  assert.equal(await statusOf('GET', `/api/export/1${secret}`), 200);
});

test('a format or a quality is one of a list, and never a path', async () => {
  assert.equal(await statusOf('POST', `/api/export${secret}`, own, '{"format":"colmap/../x"}'), 400);
  assert.equal(await statusOf('POST', `/api/run${secret}`, own, '{"quality":"best"}'), 400);
  assert.ok(!existsSync(join(out, 'points.ply')));
});

test('a request past the limits is refused, and the viewer goes on', async () => {
  const deep = `{"factor":${'['.repeat(300000)}${']'.repeat(300000)}}`;
  for (const route of ['edits', 'scale', 'run', 'export', 'mask/0/cut', 'mask/0/save'])
    assert.equal(await statusOf('POST', `/api/${route}${secret}`, own, deep), 400, route);
  const scale = `/api/scale${secret}`;
  assert.equal(await statusOf('POST', scale, { ...own, 'transfer-encoding': 'chunked' }), 411);
  assert.equal(await statusOf('POST', scale, { ...own, 'content-encoding': 'gzip' }), 415);
  assert.equal(await statusOf('POST', scale, own, ' '.repeat(9e6)), 413);
  assert.equal(await statusOf('POST', scale, own), 200);
});
