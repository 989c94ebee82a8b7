/** Names the chosen camera, and the one under the pointer. */
class CameraNames {
  /**
   * @param {SceneView} view
   * @param {Map<number, ViewerCamera>} cameras By photo.
   * @param {string[]} names
   */
  constructor(view, cameras, names) {
    this.view = view;
    this.cameras = cameras;
    this.names = names;
    /** @type {number | undefined} */
    this.chosen = undefined;
    /** @type {number | undefined} */
    this.hovered = undefined;
    this.labels = ['camera-name chosen', 'camera-name'].map((className) => make('span', { className, hidden: true }));
    view.element.append(...this.labels);
    view.afterDrawing.push(() => this.update());
    view.canvas.addEventListener('pointermove', ({ offsetX, offsetY, buttons }) => {
      this.hovered = buttons === 0 ? this.cameraAt([offsetX, offsetY]) : undefined;
      this.update();
    });
  }

  /**
   * @param {Triple} point
   * @returns {Place | null} In the canvas, if it shows there.
   */
  spotOf(point) {
    const { camera, canvas, frusta } = this.view;
    const { x, y, z } = new THREE.Vector3().fromArray(point).project(camera);
    if (!frusta.visible || Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return null;
    return [((1 + x) / 2) * canvas.clientWidth, ((1 - y) / 2) * canvas.clientHeight];
  }

  /**
   * @param {Place} spot
   * @returns {number | undefined} The photo of the nearest camera, if one is near.
   */
  cameraAt([x, y]) {
    let [nearest, minimum] = [/** @type {number | undefined} */ (undefined), 20];
    for (const { photo, centre, corners } of this.cameras.values()) {
      for (const spot of [centre, ...corners].map((point) => this.spotOf(point))) {
        const distance = spot ? Math.hypot(spot[0] - x, spot[1] - y) : Infinity;
        if (distance < minimum) [nearest, minimum] = [photo, distance];
      }
    }
    return nearest;
  }

  update() {
    for (const [i, photo] of [this.chosen, this.hovered === this.chosen ? undefined : this.hovered].entries()) {
      const camera = this.cameras.get(photo ?? -1);
      const spot = camera && this.spotOf(camera.centre);
      const label = Object.assign(this.labels[i], { hidden: !spot });
      if (!spot) continue;
      label.textContent = this.names[camera.photo];
      const half = label.offsetWidth / 2;
      const left = Math.min(Math.max(spot[0], half), this.view.canvas.clientWidth - half);
      Object.assign(label.style, { left: `${left}px`, top: `${spot[1]}px` });
    }
  }
}
