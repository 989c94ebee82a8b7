// The box with a grid on its floor that levels, turns and crops the model, and its sliders.

const PLACEMENT_ANGLES = ['Tilt about x', 'Tilt about y', 'Turn'];
const PLACEMENT_SIDES = ['Low x', 'Low y', 'Low z', 'High x', 'High y', 'High z'];

/** The model stays as it is shown, and the box moves round it. */
class PlacementBox {
  /**
   * @param {SceneView} view
   * @param {boolean} mayTurn GPS, control points and given cameras have fixed the axes.
   * @param {() => void} changed Called when the user has moved it.
   */
  constructor(view, mayTurn, changed) {
    this.view = view;
    this.changed = changed;
    /** From the shown frame to the new one, in degrees. */
    this.angles = [0, 0, 0];
    /** In radii of the model, from its middle. */
    this.sides = [-1, -1, -1, 1, 1, 1];
    /** @type {(limit: number, step: number, take: (value: number) => void) => HTMLInputElement} */
    const slider = (limit, step, take) => {
      const input = make('input', { type: 'range', min: `${-limit}`, max: `${limit}`, step: `${step}` });
      input.oninput = () => take(input.valueAsNumber);
      return input;
    };
    this.angleSliders = PLACEMENT_ANGLES.map((_, i) => {
      const input = slider(180, 0.1, (value) => {
        this.angles[i] = value;
        this.follow();
      });
      return Object.assign(input, { disabled: !mayTurn });
    });
    this.sideSliders = PLACEMENT_SIDES.map((_, i) => slider(3, 0.01, (value) => this.setSide(i, value)));
    this.crops = make('input', { type: 'checkbox', onchange: changed });
    this.size = make('output', {});
    const colour = 0xffc83c;
    const edges = new THREE.EdgesGeometry(new THREE.BoxGeometry());
    this.unitBox = new THREE.Group().add(
      new THREE.LineSegments(edges, new THREE.LineBasicMaterial({ color: colour })),
      new THREE.GridHelper(1, 10, colour, colour).translateZ(-0.5).rotateX(Math.PI / 2),
    );
    this.shape = new THREE.Group().add(this.unitBox);
    this.handles = new BoxHandles(view, this.unitBox, (side, distance) =>
      this.setSide(side, this.sides[side] + distance / view.layout.radius),
    );
    /** Of the size that is shown. */
    this.unit = { name: '', factor: 1 };
    this.element = make(
      'div',
      { className: 'side sliders', id: 'side' },
      ...this.angleSliders.map((input, i) => labelled(PLACEMENT_ANGLES[i], input)),
      labelled('Crop to the box', this.crops),
      ...this.sideSliders.map((input, i) => labelled(PLACEMENT_SIDES[i], input)),
      this.size,
    );
  }

  get rotation() {
    const [x, y, z] = this.angles.map((angle) => (angle * Math.PI) / 180);
    return new THREE.Matrix4().makeRotationFromEuler(new THREE.Euler(x, y, z, 'ZYX'));
  }

  set rotation(matrix) {
    const { x, y, z } = new THREE.Euler().setFromRotationMatrix(matrix, 'ZYX');
    this.angles = [x, y, z].map((angle) => (angle * 180) / Math.PI);
  }

  get middle() {
    return new THREE.Vector3().fromArray(this.view.layout.middle).applyMatrix4(this.rotation).toArray();
  }

  /** The low and the high corner, in the new frame. */
  get corners() {
    const { middle } = this;
    return this.sides.map((side, i) => middle[i % 3] + side * this.view.layout.radius);
  }

  /** @returns {Edits['placement']} */
  get placement() {
    return {
      // three.js lists a matrix by columns.
      rotation: new THREE.Matrix3().setFromMatrix4(this.rotation).transpose().toArray(),
      crop: this.crops.checked ? this.corners : undefined,
    };
  }

  set placement(placement) {
    const rows = placement?.rotation ?? [1, 0, 0, 0, 1, 0, 0, 0, 1];
    const [x, y, z] = [0, 3, 6].map((first) => new THREE.Vector3().fromArray(rows, first));
    this.rotation = new THREE.Matrix4().makeBasis(x, y, z).transpose();
    this.crops.checked = Boolean(placement?.crop);
    const { middle } = this;
    this.sides = placement?.crop?.map((value, i) => (value - middle[i % 3]) / this.view.layout.radius) ?? [
      -1, -1, -1, 1, 1, 1,
    ];
    this.update();
  }

  /**
   * A face stops short of the one opposite.
   * @param {number} side
   * @param {number} value
   */
  setSide(side, value) {
    const opposite = this.sides[(side + 3) % 6];
    this.sides[side] = side < 3 ? Math.min(value, opposite - 0.01) : Math.max(value, opposite + 0.01);
    this.crops.checked = true;
    this.follow();
  }

  /**
   * Tilts the box by the least that makes its floor parallel to the plane, with most cameras above.
   * @param {Plane} plane
   */
  levelOn(plane) {
    const { cameras, radius } = this.view.layout;
    const above = cameras.filter(({ centre }) => plane.distanceToPoint(new THREE.Vector3().fromArray(centre)) > 0);
    if (2 * above.length < cameras.length) plane.negate();
    const normal = plane.normal.clone().applyMatrix4(this.rotation);
    const tilt = new THREE.Quaternion().setFromUnitVectors(normal, new THREE.Vector3(0, 0, 1));
    this.rotation = new THREE.Matrix4().makeRotationFromQuaternion(tilt).multiply(this.rotation);
    // The grid shows the fit where it lies on the floor; just under it, so that a crop keeps the floor.
    if (!this.crops.checked) {
      this.sides[2] = (-plane.constant - this.middle[2]) / radius - 0.02;
      this.sides[5] = Math.max(this.sides[5], this.sides[2] + 1);
    }
    this.follow();
  }

  follow() {
    this.update();
    this.changed();
  }

  update() {
    this.angleSliders.forEach((input, i) => (input.valueAsNumber = this.angles[i]));
    this.sideSliders.forEach((input, i) => (input.valueAsNumber = this.sides[i]));
    const [low, high] = [0, 3].map((first) => new THREE.Vector3().fromArray(this.corners, first));
    this.unitBox.position.copy(low).lerp(high, 0.5);
    this.unitBox.scale.subVectors(high, low);
    const lengths = this.unitBox.scale.toArray().map((length) => Number((length * this.unit.factor).toPrecision(3)));
    this.size.value = `The box is ${lengths.join(' × ')} ${this.unit.name}.`;
    this.shape.setRotationFromMatrix(this.rotation.transpose());
    this.view.redraw();
  }
}
