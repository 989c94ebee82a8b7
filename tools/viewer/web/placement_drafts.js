// A placement that is not saved. A run may end meanwhile and bring another frame, so it is kept with two cameras.

/** @typedef {ViewerCamera & { name: string }} NamedCamera */

/** @type {DraftStore<{ placement: NonNullable<Edits['placement']>, cameras: NamedCamera[] }>} */
const placementDrafts = new DraftStore('placement').guarded();

/** @type {(a: ViewerCamera, b: ViewerCamera) => number} */
const baselineOf = (a, b) => Math.hypot(...a.centre.map((value, i) => value - b.centre[i]));

/** @type {(rows: number[]) => import('three').Matrix3} */
const matrixOfRows = (rows) => new THREE.Matrix3().fromArray(rows).transpose();

/**
 * @param {Edits['placement']} placement Null drops the draft.
 * @param {NamedCamera[]} cameras The shown run's.
 */
function keepPlacementDraft(placement, cameras) {
  const [first] = cameras;
  const farthest = cameras.reduce((far, each) => (baselineOf(first, each) > baselineOf(first, far) ? each : far));
  placementDrafts.set('draft', placement ? { placement, cameras: [first, farthest] } : undefined);
}

/**
 * @param {NamedCamera[]} cameras The shown run's.
 * @returns {Edits['placement']} In their frame.
 */
function placementDraftFor(cameras) {
  const draft = placementDrafts.values.get('draft');
  if (!draft) return null;
  const [first, second] = draft.cameras.map((earlier) => cameras.find(({ name }) => name === earlier.name));
  if (!first || !second) return draft.placement;
  const [earlier] = draft.cameras;
  const rotation = matrixOfRows(draft.placement.rotation);
  const turned = rotation.clone().multiply(matrixOfRows(earlier.axes.flat()).transpose());
  turned.multiply(matrixOfRows(first.axes.flat()));
  const scale = baselineOf(first, second) / baselineOf(earlier, draft.cameras[1]);
  const from = new THREE.Vector3().fromArray(earlier.centre).applyMatrix3(rotation).toArray();
  const to = new THREE.Vector3().fromArray(first.centre).applyMatrix3(turned).toArray();
  const crop = draft.placement.crop?.map((value, i) => (value - from[i % 3]) * scale + to[i % 3]);
  return { rotation: turned.transpose().toArray(), crop };
}
