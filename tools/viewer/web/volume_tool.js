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
    this.picked = new PickedPoints(view, 0x5ac8fa, THREE.LineLoop);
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
    this.picked.show(corners);
    this.undo.hidden = corners.length === 0;
    this.finish.hidden = corners.length < 3;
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
