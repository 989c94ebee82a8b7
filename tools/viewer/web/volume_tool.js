// Cut and fill within a polygon that is drawn in the 3-D view.

class VolumeTool {
  /**
   * @param {SceneView} view
   * @param {Desk} desk
   */
  constructor(view, desk) {
    this.view = view;
    this.desk = desk;
    this.isOn = false;
    /** @type {Vector[]} */
    this.corners = [];
    const style = { color: 0x5ac8fa, depthTest: false };
    this.line = new THREE.LineLoop(new THREE.BufferGeometry(), new THREE.LineBasicMaterial(style));
    this.dots = new THREE.Points(
      this.line.geometry,
      new THREE.PointsMaterial({ ...style, size: 9, sizeAttenuation: false }),
    );
    view.scene.add(Object.assign(this.line, { renderOrder: 1 }), Object.assign(this.dots, { renderOrder: 1 }));
    this.toggle = make('button', {}, 'Volume');
    this.undo = make('button', { onclick: () => this.setCorners(this.corners.slice(0, -1)) }, 'Undo corner');
    this.finish = make('button', { onclick: () => this.measure() }, 'Cut and fill');
    this.element = make('div', { className: 'group' }, this.undo, this.finish, this.toggle);
    this.turn(false);
  }

  /** @param {boolean} isOn */
  turn(isOn) {
    this.isOn = this.view.element.classList.toggle('drawable', isOn);
    this.toggle.ariaPressed = String(isOn);
    this.setCorners([]);
    if (isOn) this.desk.tell('Click the corners of a polygon on the ground round the heap or the pit.');
  }

  /** @param {Place} spot */
  pick(spot) {
    const point = pickPoint(this.view, spot);
    if (point) this.setCorners([...this.corners, point]);
  }

  /** @param {Vector[]} corners */
  setCorners(corners) {
    this.corners = corners;
    this.line.geometry.dispose();
    this.line.geometry = this.dots.geometry = new THREE.BufferGeometry().setFromPoints(corners);
    this.line.visible = this.dots.visible = corners.length > 0;
    this.undo.hidden = corners.length === 0;
    this.finish.hidden = corners.length < 3;
    this.view.redraw();
  }

  measure() {
    this.desk.act('Nothing was measured', async () => {
      /** @type {{ area: number, cut: number, fill: number }} */
      const { area, cut, fill } = await askJson('volume', { corners: this.corners.map((corner) => corner.toArray()) });
      const { unit } = this.desk.folder;
      return `Within ${rounded(area)} ${unit}², the cut is ${rounded(cut)} ${unit}³ and the fill ${rounded(fill)} ${unit}³, against the surface through its edges.`;
    });
  }
}
