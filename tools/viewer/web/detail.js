// Levels of detail: a shape that came thinned is fetched again for wherever the eye comes to rest.

const DETAIL_DELAY_MS = 300;

/** @typedef {import('three').Mesh | import('three').Points} DrawnShape */

/**
 * @param {string} route
 * @param {(bytes: ArrayBuffer) => DrawnShape} shapeOf
 * @returns {Promise<Shape>} An overview. If that is not the whole, `userData.refine` fits it to a viewpoint.
 */
async function detailedShape(route, shapeOf) {
  /** @type {(viewpoint: string) => Promise<Response>} */
  const askFor = (viewpoint) => ask(`${route}${route.includes('?') ? '&' : '?'}view=${viewpoint}`);
  const overview = await askFor('');
  const shape = shapeOf(await overview.arrayBuffer());
  if (overview.headers.get('X-Resurface-Detail') === 'whole') return shape;
  let shown = '';
  shape.userData.refine = async (/** @type {string} */ viewpoint) => {
    if (viewpoint === shown) return false;
    const { geometry } = shapeOf(await (await askFor(viewpoint)).arrayBuffer());
    shape.geometry.dispose();
    [shape.geometry, shown] = [geometry, viewpoint];
    return true;
  };
  return shape;
}

/** @type {(view: SceneView) => string} The eye, its direction, and the angle from that to the view's corners. */
function viewpointOf({ camera }) {
  const slope = Math.tan((camera.fov * Math.PI) / 360) * Math.hypot(1, camera.aspect);
  // Over a photo that was moved, the middle of the view is not straight ahead.
  const forward = new THREE.Vector3().unproject(camera).sub(camera.position).normalize();
  return JSON.stringify([...camera.position.toArray(), ...forward.toArray(), Math.atan(slope)].map(Math.fround));
}

/**
 * @param {SceneView} view
 * @param {Desk} desk
 */
function followWithDetail(view, desk) {
  let timer = 0;
  let asking = Promise.resolve();
  const refine = async () => {
    for (const { userData } of [...view.content.children]) {
      if (view.element.isConnected && (await userData.refine?.(viewpointOf(view)))) view.redraw();
    }
  };
  view.afterDrawing.push(() => {
    clearTimeout(timer);
    // One request at a time, so that an old answer never replaces a newer one.
    timer = setTimeout(() => {
      asking = asking.then(refine).catch((problem) => desk.complain(`No more detail: ${messageOf(problem)}`));
    }, DETAIL_DELAY_MS);
  });
}
