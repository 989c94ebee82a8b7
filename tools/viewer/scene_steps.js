/** @typedef {(view: SceneView) => Promise<Shape[]>} ShapeSource */

/** @type {(route: string) => Promise<ArrayBuffer>} */
const askBytes = async (route) => (await ask(route)).arrayBuffer();

/** @type {(name: string) => ShapeSource} */
const cloudSource = (name) => async (view) => [view.pointsOf(await askBytes(`cloud/${name}`))];

/** @type {ShapeSource} */
const rejectedSource = async (view) => [
  view.pointsOf(await askBytes('cloud/kept?few')),
  view.pointsOf(await askBytes('cloud/rejected'), 3),
];

/** @type {(name: string) => ShapeSource} */
const meshSource = (name) => async () => {
  const bytes = await askBytes(`mesh/${name}`);
  const [count] = new Uint32Array(bytes, 0, 1);
  const geometry = geometryOfRows(bytes, 4, count, 'color', 3);
  geometry.setIndex(new THREE.BufferAttribute(new Uint32Array(bytes, 4 + 16 * count), 1));
  const material = new THREE.MeshPhongMaterial({
    color: 0xd9d4c7,
    shininess: 8,
    flatShading: true,
    side: THREE.DoubleSide,
  });
  return [new THREE.Mesh(geometry, material)];
};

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

/**
 * The nearest surface under a click; among points, the nearest within a few pixels.
 * @param {SceneView} view
 * @param {MouseEvent} event
 * @returns {Vector | undefined}
 */
function pickPoint({ canvas, camera, content }, { offsetX, offsetY }) {
  const caster = new THREE.Raycaster();
  caster.setFromCamera(
    { x: (2 * offsetX) / canvas.clientWidth - 1, y: 1 - (2 * offsetY) / canvas.clientHeight },
    camera,
  );
  const [shape] = content.children;
  if (!(shape instanceof THREE.Points)) return caster.intersectObject(content, true)[0]?.point;
  const positions = /** @type {import('three').BufferGeometry} */ (shape.geometry).getAttribute('position');
  const reach = 8 / (camera.projectionMatrix.elements[5] * canvas.clientHeight);
  const point = new THREE.Vector3();
  let nearest;
  for (let i = 0, least = Infinity; i < positions.count; ++i) {
    const distance = point.set(positions.getX(i), positions.getY(i), positions.getZ(i)).distanceTo(camera.position);
    if (distance < least && caster.ray.distanceToPoint(point) < reach * distance)
      [least, nearest] = [distance, point.clone()];
  }
  return nearest;
}

/** Two clicks give a distance, whose true value sets the scale of exports. */
class Ruler {
  /**
   * @param {SceneView} view
   * @param {Desk} desk
   */
  constructor(view, desk) {
    this.view = view;
    this.desk = desk;
    /** @type {Vector[]} */
    this.ends = [];
    const style = { color: 0xffc83c, depthTest: false };
    this.line = new THREE.Line(new THREE.BufferGeometry(), new THREE.LineBasicMaterial(style));
    this.dots = new THREE.Points(
      new THREE.BufferGeometry(),
      new THREE.PointsMaterial({ ...style, size: 9, sizeAttenuation: false }),
    );
    view.scene.add(Object.assign(this.line, { renderOrder: 1 }), Object.assign(this.dots, { renderOrder: 1 }));
    this.toggle = make('button', { ariaPressed: 'false', onclick: () => this.switchOver() }, 'Measure');
    this.distance = make('input', { type: 'number', step: 'any', min: '0', ariaLabel: 'Distance' });
    this.save = make('button', { onclick: () => this.setScale() }, 'Set scale');
    this.element = make('div', { className: 'group last' }, this.distance, this.save, this.toggle);
    let travel = 0;
    view.canvas.addEventListener('pointerdown', () => (travel = 0));
    view.canvas.addEventListener(
      'pointermove',
      ({ movementX, movementY }) => (travel += Math.hypot(movementX, movementY)),
    );
    view.canvas.addEventListener('click', (event) => {
      const point = this.toggle.ariaPressed === 'true' && travel < 4 && pickPoint(view, event);
      if (point) this.setEnds(this.ends.length === 1 ? [this.ends[0], point] : [point]);
    });
    this.setEnds([]);
  }

  switchOver() {
    const isOn = this.view.element.classList.toggle('measuring');
    this.toggle.ariaPressed = String(isOn);
    this.setEnds([]);
    if (isOn) this.desk.say('Click two points.');
  }

  /** @param {Vector[]} ends */
  setEnds(ends) {
    this.ends = ends;
    this.line.geometry.dispose();
    this.line.geometry = this.dots.geometry = new THREE.BufferGeometry().setFromPoints(ends);
    this.line.visible = this.dots.visible = ends.length > 0;
    this.distance.hidden = this.save.hidden = ends.length < 2;
    this.view.redraw();
    if (ends.length < 2) return;
    this.distance.value = (ends[0].distanceTo(ends[1]) * this.desk.edits.scale).toPrecision(5);
    this.desk.say(`They are ${this.distance.value} apart. If you know better, type the distance and set the scale.`);
  }

  setScale() {
    const factor = this.distance.valueAsNumber / this.ends[0].distanceTo(this.ends[1]);
    if (!(factor > 0 && factor < Infinity)) return this.desk.say('Type a distance above 0, for two points apart.');
    this.desk.load(async () => {
      this.desk.edits = await (await ask('scale', { factor })).json();
      return () => this.desk.say(`Saved. Exports are scaled by ${factor.toPrecision(5)}.`);
    });
  }
}

/** @type {Promise<{ view: SceneView, ruler: Ruler }> | undefined} */
let sharedScene;

/**
 * All steps have one view, so that the eye stays where it is.
 * @param {Desk} desk
 * @returns {Promise<{ view: SceneView, ruler: Ruler }>}
 */
function sceneOf(desk) {
  return (sharedScene ??= (async () => {
    if (!hasWebGl()) throw new Error(NO_WEBGL);
    const view = new SceneView(await (await ask('layout')).json());
    return { view, ruler: new Ruler(view, desk) };
  })());
}

/**
 * @param {Record<string, [ShapeSource, string]>} kinds By label: the shapes, and a caption.
 * @returns {(desk: Desk) => void}
 */
function sceneStep(kinds) {
  /** @type {Record<string, Shape[]>} */
  const loaded = {};
  return (desk) => {
    const labels = Object.keys(kinds);
    /** @type {(label: string) => void} */
    const show = (label) =>
      desk.load(async () => {
        const { view, ruler } = await sceneOf(desk);
        loaded[label] ??= await kinds[label][0](view);
        return () => {
          const cameras = make('button', { ariaPressed: String(view.frusta.visible) }, 'Show cameras');
          cameras.onclick = () => {
            cameras.ariaPressed = String((view.frusta.visible = !view.frusta.visible));
            view.redraw();
          };
          desk.setControls(...(labels.length > 1 ? [choice] : []), cameras, ruler.element);
          desk.stage.replaceChildren(view.element);
          view.show(...loaded[label]);
          desk.say(kinds[label][1]);
        };
      });
    const choice = choiceOf(labels, show);
    show(labels[0]);
  };
}
