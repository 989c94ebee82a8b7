// Requests to the viewer's server.

const SECRET = new URLSearchParams(location.search).get('secret') ?? '';

/** The run that the page shows. The server refuses to take its photos' numbers for those of a later one. */
let shownRun = '';

/**
 * @param {string} route
 * @returns {string}
 */
function urlOf(route) {
  const url = new URL(`/api/${route}`, location.href);
  url.searchParams.set('secret', SECRET);
  return url.href;
}

/**
 * @param {string} route
 * @param {object} [body] Makes it a POST.
 * @param {string} run
 * @returns {Promise<Response>}
 */
async function ask(route, body, run = shownRun) {
  const post = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(urlOf(route), { headers: { 'X-Resurface-Run': run }, ...post }).catch(() => {
    throw new Error('the viewer does not answer. See whether `resurface view` is still running.');
  });
  if (!response.ok) throw new Error((await response.text()) || `the viewer answered with ${response.status}.`);
  return response;
}

/** @type {(route: string, body?: object) => Promise<any>} */
const askJson = async (route, body) => (await ask(route, body)).json();

/** @type {(route: string) => Promise<ArrayBuffer>} */
const askBytes = async (route) => (await ask(route)).arrayBuffer();

/**
 * @param {Response} response
 * @returns {Promise<ImageBitmap | null>} Null if the server has none.
 */
async function pictureIn(response) {
  return response.status === 204 ? null : createImageBitmap(await response.blob());
}

/** @type {(route: string, body?: object) => Promise<ImageBitmap | null>} */
const askPicture = async (route, body) => pictureIn(await ask(route, body));

/** @type {(route: string) => Promise<ImageBitmap>} For the routes that always have one. */
const askPhoto = async (route) => createImageBitmap(await (await ask(route)).blob());

/** @type {(problem: unknown) => string} */
const messageOf = (problem) => (problem instanceof Error ? problem.message : String(problem));
