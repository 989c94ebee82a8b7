// Measuring in the 3-D view.

/**
 * The nearest surface under a click; among points, the nearest within a few pixels.
 * @param {SceneView} view
 * @param {Place} spot In the canvas, from its corner.
 * @returns {Vector | undefined}
 */
function pickPoint({ canvas, camera, content }, [offsetX, offsetY]) {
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
  for (let i = 0, minimum = Infinity; i < positions.count; ++i) {
    const distance = point.set(positions.getX(i), positions.getY(i), positions.getZ(i)).distanceTo(camera.position);
    if (distance < minimum && caster.ray.distanceToPoint(point) < reach * distance)
      [minimum, nearest] = [distance, point.clone()];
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
    this.isOn = false;
    /** @type {Vector[]} */
    this.ends = [];
    this.shownFactor = 1;
    this.picked = new PickedPoints(view, 0xffc83c, THREE.Line);
    view.element.append(make('span', { className: 'crosshair' }));
    this.toggle = make('button', {}, 'Measure');
    // A number field would drop a comma or a unit without a word.
    this.distance = make('input', { type: 'text', size: 9, autocomplete: 'off' });
    this.form = make(
      'form',
      { className: 'group' },
      labelled('Distance', this.distance),
      make('button', {}, 'Set scale'),
    );
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.setScale();
    };
    this.element = make('div', { className: 'group last' }, this.form, this.toggle);
    this.turn(false);
  }

  /** @param {boolean} isOn */
  turn(isOn) {
    this.isOn = this.view.element.classList.toggle('drawable', isOn);
    this.toggle.ariaPressed = String(isOn);
    this.setEnds([]);
    if (isOn) this.desk.tell('Click two points, or press Enter in the view for the one at its middle.');
  }

  /** @param {Place} spot */
  pick(spot) {
    const point = pickPoint(this.view, spot);
    if (point) this.setEnds(this.ends.length === 1 ? [this.ends[0], point] : [point]);
  }

  /** @param {Vector[]} ends */
  setEnds(ends) {
    this.ends = ends;
    this.picked.show(ends);
    this.form.hidden = ends.length < 2;
    if (ends.length < 2) return;
    const { unit } = this.desk.folder;
    this.showDistance();
    this.desk.tell(
      `They are ${this.distance.value} ${unit} apart. If you know better, type it, like 1.5 m or 20 cm, and set the scale.`,
    );
  }

  showDistance() {
    const { factor } = this.desk.folder.state.scale;
    this.shownFactor = factor;
    if (this.ends.length === 2) this.distance.value = rounded(this.ends[0].distanceTo(this.ends[1]) * factor);
  }

  /** What the user is typing stays, unless the scale has changed. */
  followScale() {
    if (this.shownFactor !== this.desk.folder.state.scale.factor) this.showDistance();
  }

  setScale() {
    this.desk.act('The scale was not set', async () => {
      const metres = parseLength(this.distance.value);
      const factor = metres / this.ends[0].distanceTo(this.ends[1]);
      if (factor === Infinity) throw new Error('the two points are the same. Click two that lie apart.');
      await ask('scale', { factor });
      await this.desk.folder.refresh();
      return `Saved: they are ${rounded(metres)} m apart, so exports are scaled by ${rounded(factor)}.`;
    });
  }
}
