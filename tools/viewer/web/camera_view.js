/** Shows the model through a camera, over that camera's photo. */
class CameraView {
  /** @param {SceneView} view */
  constructor(view) {
    this.view = view;
    this.background = make('canvas', { className: 'backdrop', hidden: true });
    view.element.prepend(this.background);
    this.opacity = make('input', { type: 'range', min: '0', max: '100', value: '60', oninput: () => this.blend() });
    this.element = Object.assign(labelled('Model opacity', this.opacity), { hidden: true });
  }

  get isOn() {
    return !this.background.hidden;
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
    const { view, background } = this;
    let [right, down] = axes.map((axis) => new THREE.Vector3().fromArray(axis));
    for (let turn = 0; turn < quarterTurns; ++turn) [right, down] = [down.negate(), right];
    const back = down.clone().cross(right);
    view.camera.position.fromArray(centre);
    view.camera.quaternion.setFromRotationMatrix(new THREE.Matrix4().makeBasis(right, down.negate(), back));
    const isSideways = quarterTurns % 2 === 1;
    [background.width, background.height] = isSideways ? [photo.height, photo.width] : [photo.width, photo.height];
    const pen = /** @type {CanvasRenderingContext2D} */ (background.getContext('2d'));
    pen.setTransform(new DOMMatrix().translate(background.width / 2, background.height / 2).rotate(90 * quarterTurns));
    pen.drawImage(photo, -photo.width / 2, -photo.height / 2);
    view.isAtRest = false;
    this.setFrame(isSideways ? [halfSize[1], halfSize[0]] : halfSize);
  }

  /** @param {Place | null} frame Null leaves the camera. */
  setFrame(frame) {
    this.view.frame = frame;
    this.background.hidden = this.element.hidden = this.view.controls.enabled = !frame;
    this.blend();
    this.view.fit();
  }
}
