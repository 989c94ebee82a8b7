/** A grip on each face of the placement's box, which drags that face along its normal. */
class BoxHandles {
  /**
   * @param {SceneView} view
   * @param {import('three').Object3D} unitBox
   * @param {(side: number, distance: number) => void} move Sides go from low x to high z; the distance is along the axis.
   */
  constructor(view, unitBox, move) {
    this.view = view;
    this.unitBox = unitBox;
    // The sliders do the same for the keyboard.
    this.grips = PLACEMENT_SIDES.map((title, side) => {
      const grip = make('span', { className: 'grip', title, ariaHidden: 'true' });
      grip.onpointerdown = ({ pointerId }) => grip.setPointerCapture(pointerId);
      grip.onpointermove = (event) => grip.hasPointerCapture(event.pointerId) && move(side, this.pullOn(side, event));
      return grip;
    });
    this.element = make('div', { className: 'grips' }, ...this.grips);
    const follow = () => {
      if (this.element.isConnected) return this.update();
      view.afterDrawing = view.afterDrawing.filter((each) => each !== follow);
    };
    view.afterDrawing.push(follow);
  }

  /** @type {(side: number) => Vector} */
  middleOf = (side) => this.unitBox.localToWorld(new THREE.Vector3().setComponent(side % 3, side < 3 ? -0.5 : 0.5));

  /**
   * @param {number} side
   * @param {PointerEvent} event
   * @returns {number} From the face to the point of its axis that is nearest to the pointer's ray.
   */
  pullOn(side, { clientX, clientY }) {
    const { left, top, width, height } = this.view.canvas.getBoundingClientRect();
    const caster = new THREE.Raycaster();
    caster.setFromCamera(
      { x: (2 * (clientX - left)) / width - 1, y: 1 - (2 * (clientY - top)) / height },
      this.view.camera,
    );
    this.unitBox.updateWorldMatrix(true, false);
    const axis = new THREE.Vector3().setComponent(side % 3, 1).transformDirection(this.unitBox.matrixWorld);
    const { origin, direction } = caster.ray;
    const [toEye, cosine] = [origin.clone().sub(this.middleOf(side)), axis.dot(direction)];
    // An axis that points at the eye cannot be followed.
    return Math.abs(cosine) > 0.99 ? 0 : (toEye.dot(axis) - cosine * toEye.dot(direction)) / (1 - cosine ** 2);
  }

  update() {
    for (const [side, grip] of this.grips.entries()) {
      const { x, y, z } = this.middleOf(side).project(this.view.camera);
      grip.style.visibility = Math.abs(z) > 1 ? 'hidden' : '';
      Object.assign(grip.style, { left: `${50 * (1 + x)}%`, top: `${50 * (1 - y)}%` });
    }
  }
}
