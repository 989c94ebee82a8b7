/** The points that a tool has picked, drawn over the model. */
class PickedPoints {
  /**
   * @param {SceneView} view
   * @param {number} color
   * @param {typeof THREE.Line | typeof THREE.LineLoop} [Line] Joins them.
   */
  constructor(view, color, Line) {
    this.view = view;
    const style = { color, depthTest: false };
    const geometry = new THREE.BufferGeometry();
    const dots = new THREE.Points(geometry, new THREE.PointsMaterial({ ...style, size: 9, sizeAttenuation: false }));
    this.shapes = Line ? [new Line(geometry, new THREE.LineBasicMaterial(style)), dots] : [dots];
    for (const shape of this.shapes) view.scene.add(Object.assign(shape, { renderOrder: 1 }));
  }

  /** @param {Vector[]} points */
  show(points) {
    this.shapes[0].geometry.dispose();
    const geometry = new THREE.BufferGeometry().setFromPoints(points);
    for (const shape of this.shapes) Object.assign(shape, { geometry, visible: points.length > 0 });
    this.view.redraw();
  }
}
