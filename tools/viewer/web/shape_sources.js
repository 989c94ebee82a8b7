// The clouds and meshes that the 3-D steps show.

/** @typedef {(view: SceneView) => Promise<Shape[]>} ShapeSource */

/** @type {(name: string, minPixels?: number) => ShapeSource} */
const cloudSource = (name, minPixels) => async (view) => [
  await detailedShape(`cloud/${name}`, (bytes) => view.pointsOf(bytes, minPixels)),
];

const sparseSource = cloudSource('sparse');
const keptSource = cloudSource('kept?few');

/** @type {ShapeSource} */
const rejectedSource = async (view) => [...(await keptSource(view)), ...(await cloudSource('rejected', 3)(view))];

/** @param {ArrayBuffer} bytes As packMesh writes them. */
function meshOf(bytes) {
  const [count] = new Uint32Array(bytes, 0, 1);
  const geometry = geometryOfRows(bytes, 4, count, 'color', 3);
  geometry.setIndex(new THREE.BufferAttribute(new Uint32Array(bytes, 4 + 16 * count), 1));
  const material = new THREE.MeshPhongMaterial({
    color: 0xd9d4c7,
    shininess: 8,
    flatShading: true,
    side: THREE.DoubleSide,
  });
  return new THREE.Mesh(geometry, material);
}

/** @param {ArrayBuffer} bytes Likewise. An inferred vertex has an alpha of 0. */
function confidenceMeshOf(bytes) {
  const rows = new Uint8Array(bytes, 4, 16 * new Uint32Array(bytes, 0, 1)[0]);
  for (let at = 12; at < rows.length; at += 16) rows.set(rows[at + 3] === 0 ? [255, 140, 30] : [255, 255, 255], at);
  const mesh = meshOf(bytes);
  // Old releases of three.js declare an enumeration here, but test only its truth.
  Object.assign(mesh.material, { vertexColors: true });
  return mesh;
}

/** @type {ShapeSource} */
const confidenceSource = async () => [await detailedShape('mesh/after', confidenceMeshOf)];

/** @type {(name: string) => ShapeSource} */
const meshSource = (name) => async () => [await detailedShape(`mesh/${name}`, meshOf)];

/** @type {ShapeSource} */
const modelSource = async ({ layout }) => {
  const bytes = await askBytes('model');
  /** @type {{ scene: Shape }} */
  const { scene } = await new Promise((done, fail) => new THREE.GLTFLoader().parse(bytes, '', done, fail));
  // Undoes rotationToYUp, and shows the photos' values as they are.
  const up = new THREE.Vector3().fromArray(layout.up);
  const right = up.x === 0 ? new THREE.Vector3(1, 0, 0) : new THREE.Vector3(0, 1, 0);
  scene.setRotationFromMatrix(new THREE.Matrix4().makeBasis(right, up, right.clone().cross(up)));
  scene.traverse((shape) => {
    const material = shape instanceof THREE.Mesh ? shape.material : null;
    if (material instanceof THREE.MeshBasicMaterial && material.map) material.map.encoding = THREE.LinearEncoding;
  });
  return [scene];
};
