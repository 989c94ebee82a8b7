// Levelling, turning and cropping the model by hand. The model stays as it is shown, and the box moves round it.

const PLACEMENT_ANGLES = ['Tilt about x', 'Tilt about y', 'Turn'];
const PLACEMENT_SIDES = ['Least x', 'Least y', 'Least z', 'Most x', 'Most y', 'Most z'];

/** The sliders, and the box with a grid on its floor that they move. */
class PlacementBox {
  /**
   * @param {SceneView} view
   * @param {boolean} mayTurn GPS, control points and given cameras have fixed the axes.
   */
  constructor(view, mayTurn) {
    this.view = view;
    /** @type {(limit: number, step: number) => HTMLInputElement} */
    const slider = (limit, step) =>
      make('input', {
        type: 'range',
        min: `${-limit}`,
        max: `${limit}`,
        step: `${step}`,
        oninput: () => this.update(),
      });
    this.angles = PLACEMENT_ANGLES.map(() => Object.assign(slider(180, 0.1), { value: '0', disabled: !mayTurn }));
    // In radii of the model, from its middle.
    this.sides = PLACEMENT_SIDES.map((_, i) => Object.assign(slider(3, 0.01), { value: i < 3 ? '-1' : '1' }));
    this.crops = make('input', { type: 'checkbox' });
    const colour = 0xffc83c;
    const edges = new THREE.EdgesGeometry(new THREE.BoxGeometry());
    this.unitBox = new THREE.Group().add(
      new THREE.LineSegments(edges, new THREE.LineBasicMaterial({ color: colour })),
      new THREE.GridHelper(1, 10, colour, colour).translateZ(-0.5).rotateX(Math.PI / 2),
    );
    this.shape = new THREE.Group().add(this.unitBox);
    this.element = make(
      'div',
      { className: 'side sliders' },
      ...this.angles.map((input, i) => labelled(PLACEMENT_ANGLES[i], input)),
      labelled('Crop to the box', this.crops),
      ...this.sides.map((input, i) => labelled(PLACEMENT_SIDES[i], input)),
    );
  }

  /** From the shown frame to the new one. */
  get rotation() {
    const [x, y, z] = this.angles.map(({ valueAsNumber }) => (valueAsNumber * Math.PI) / 180);
    return new THREE.Matrix4().makeRotationFromEuler(new THREE.Euler(x, y, z, 'ZYX'));
  }

  get middle() {
    return new THREE.Vector3().fromArray(this.view.layout.middle).applyMatrix4(this.rotation).toArray();
  }

  /** The low and the high corner, in the new frame. */
  get corners() {
    const { middle } = this;
    return this.sides.map(({ valueAsNumber }, i) => middle[i % 3] + valueAsNumber * this.view.layout.radius);
  }

  /**
   * @param {Edits['placement']} placement
   * @param {string} run The one that is shown. A later one than the placement's has taken up its angles.
   * @param {Triple} origin
   */
  restore(placement, run, origin) {
    if (placement?.run === run) this.angles.forEach((input, i) => (input.valueAsNumber = placement.angles[i]));
    this.crops.checked = Boolean(placement?.crop);
    for (const [i, value] of placement?.crop?.entries() ?? [])
      this.sides[i].valueAsNumber = (value - origin[i % 3] - this.middle[i % 3]) / this.view.layout.radius;
    this.update();
  }

  update() {
    const [low, high] = [0, 3].map((first) => new THREE.Vector3().fromArray(this.corners, first));
    this.unitBox.position.copy(low).lerp(high, 0.5);
    this.unitBox.scale.subVectors(high, low).max(new THREE.Vector3(1e-6, 1e-6, 1e-6));
    this.shape.setRotationFromMatrix(this.rotation.transpose());
    this.view.redraw();
  }

  get request() {
    return {
      angles: this.angles.map(({ valueAsNumber }) => valueAsNumber),
      // three.js lists a matrix by columns.
      rotation: new THREE.Matrix3().setFromMatrix4(this.rotation).transpose().toArray(),
      crop: this.crops.checked ? this.corners : undefined,
    };
  }
}

/** @param {Desk} desk */
function placeStep(desk) {
  desk.load(async () => {
    const { report, state } = desk.folder;
    const shared = await SharedView.of(desk);
    const source = desk.folder.reached('vote') ? keptSource : sparseSource;
    /** @type {[Shape[], Edits]} */
    const [shapes, edits] = await Promise.all([shared.shapesOf(source), askJson('edits')]);
    return () => {
      const mayTurn = report.frame?.coordinate_system === 'local';
      const box = new PlacementBox(shared.view, mayTurn);
      /** @type {(label: string, placement: () => object | null) => HTMLElement} */
      const storing = (label, placement) => {
        const work = () => ask('edits', { placement: placement() }).then(() => 'Saved. Run again to apply it.');
        return make('button', { onclick: () => desk.act('The placement was not saved', work) }, label);
      };
      desk.controls.append(
        storing('Save placement', () => box.request),
        storing('Clear placement', () => null),
      );
      desk.stage.replaceChildren(
        make('div', { className: 'split' }, make('div', {}, shared.view.element), box.element),
      );
      shared.show([...shapes, box.shape], false);
      box.restore(edits.placement, state.run, report.frame?.local_origin ?? [0, 0, 0]);
      desk.say(
        mayTurn
          ? 'Tilt the grid until it lies level for the model, turn it, and draw the box in round what is to stay.'
          : 'Draw the box in round what is to stay. This model’s axes are fixed by GPS, control points or its cameras.',
      );
    };
  });
}
