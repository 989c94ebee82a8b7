/** Shows the model through a camera, over that camera's photo. The photo takes the input, and the model follows it. */
class CameraView {
  /**
   * @param {SceneView} view
   * @param {(spot: Place) => void} click With a place in the view's canvas.
   */
  constructor(view, click) {
    this.view = view;
    this.click = click;
    /** @type {Easel | null} */
    this.easel = null;
    this.opacity = make('input', { type: 'range', min: '0', max: '100', value: '60', oninput: () => this.blend() });
    this.element = Object.assign(labelled('Model opacity', this.opacity), { hidden: true });
  }

  get isOn() {
    return this.easel !== null;
  }

  blend() {
    this.view.canvas.style.opacity = this.isOn ? `${this.opacity.value}%` : '';
  }

  /**
   * @param {ViewerCamera} camera
   * @param {ImageBitmap} photo As an ideal pinhole camera would have taken it.
   * @param {number} quarterTurns
   */
  enter({ centre, axes, halfSize }, photo, quarterTurns) {
    const { view } = this;
    let [right, down] = axes.map((axis) => new THREE.Vector3().fromArray(axis));
    for (let turn = 0; turn < quarterTurns; ++turn) [right, down] = [down.negate(), right];
    const back = down.clone().cross(right);
    view.camera.position.fromArray(centre);
    view.camera.quaternion.setFromRotationMatrix(new THREE.Matrix4().makeBasis(right, down.negate(), back));
    view.isAtRest = false;
    const easel = new Easel(photo, 'The photo behind the model', zoomOf('any camera'), quarterTurns);
    easel.onArranged = (scale) => {
      view.lens = { focal: (scale * photo.width) / (2 * halfSize[0]), shift: easel.zoom.shift };
      view.fit();
    };
    easel.onClick = ([x, y]) => {
      const spot = easel.matrix.transformPoint({ x, y });
      this.click([spot.x + view.canvas.clientWidth / 2, spot.y + view.canvas.clientHeight / 2]);
    };
    this.use(easel);
  }

  /** @param {Easel | null} easel Null leaves the camera. */
  use(easel) {
    const { view } = this;
    this.easel?.element.remove();
    this.easel = easel;
    view.lens = null;
    this.element.hidden = view.controls.enabled = !easel;
    view.canvas.inert = view.element.classList.toggle('through', this.isOn);
    this.blend();
    if (!easel) return view.fit();
    view.element.prepend(easel.element);
    easel.arrange();
  }
}
