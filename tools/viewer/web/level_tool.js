// Finding the floor: from three clicks, or as the largest plane of a cloud.

/** @typedef {import('three').Plane} Plane */

/**
 * By RANSAC. A wall may well be larger than the floor, so a plane that is near level already counts four times.
 * @param {import('three').Points} cloud
 * @param {number} radius Of the model.
 * @returns {Plane | null}
 */
function largestPlaneOf(cloud, radius) {
  const positions = /** @type {import('three').BufferGeometry} */ (cloud.geometry).getAttribute('position');
  const count = Math.min(positions.count, 5000);
  const points = Array.from({ length: count }, (_, i) => {
    const at = Math.floor((i * positions.count) / count);
    return new THREE.Vector3(positions.getX(at), positions.getY(at), positions.getZ(at));
  });
  /** @type {(plane: Plane) => Vector[]} */
  const pointsOn = (plane) => points.filter((point) => Math.abs(plane.distanceToPoint(point)) < 0.01 * radius);
  let seed = 1;
  const anyPoint = () => points[(seed = (seed * 48271) % 0x7fffffff) % count];
  let [best, maximum] = [/** @type {Plane | null} */ (null), 3];
  for (let trial = 0; trial < 2000 && count >= 3; ++trial) {
    const plane = new THREE.Plane().setFromCoplanarPoints(anyPoint(), anyPoint(), anyPoint());
    if (plane.normal.lengthSq() < 0.5) continue;
    const score = pointsOn(plane).length * (Math.abs(plane.normal.z) > Math.cos(Math.PI / 6) ? 4 : 1);
    if (score > maximum) [best, maximum] = [plane, score];
  }
  for (let round = 0; round < 3 && best; ++round) best = fittedPlane(pointsOn(best), best.normal);
  return best;
}

/**
 * Least squares on the points' heights along a normal that is nearly right.
 * @param {Vector[]} points
 * @param {Vector} normal
 * @returns {Plane}
 */
function fittedPlane(points, normal) {
  const mean = points.reduce((sum, point) => sum.add(point), new THREE.Vector3()).divideScalar(points.length);
  const toPlane = new THREE.Quaternion().setFromUnitVectors(normal, new THREE.Vector3(0, 0, 1));
  const offsets = points.map((point) => point.clone().sub(mean).applyQuaternion(toPlane));
  const [xx, xy, yy, xz, yz] = [
    [0, 0],
    [0, 1],
    [1, 1],
    [0, 2],
    [1, 2],
  ].map(([a, b]) => offsets.reduce((sum, offset) => sum + offset.getComponent(a) * offset.getComponent(b), 0));
  const fitted = new THREE.Vector3(xy * yz - yy * xz, xy * xz - xx * yz, xx * yy - xy * xy).normalize();
  return new THREE.Plane().setFromNormalAndCoplanarPoint(fitted.applyQuaternion(toPlane.conjugate()), mean);
}

/** Three clicks give a plane. */
class LevelTool {
  /**
   * @param {SceneView} view
   * @param {Desk} desk
   */
  constructor(view, desk) {
    this.view = view;
    this.desk = desk;
    this.isOn = false;
    /** @type {Vector[]} */
    this.points = [];
    /** @type {(plane: Plane) => void} */
    this.onPlane = () => {};
    this.picked = new PickedPoints(view, 0xffc83c);
    this.toggle = make('button', {}, 'Level by three points');
    this.turn(false);
  }

  /** @param {boolean} isOn */
  turn(isOn) {
    this.isOn = this.view.element.classList.toggle('drawable', isOn);
    this.toggle.ariaPressed = String(isOn);
    this.setPoints([]);
    if (isOn) this.desk.tell('Click three points on the floor, far apart.');
  }

  /** @param {Place} spot */
  pick(spot) {
    const point = pickPoint(this.view, spot);
    if (point) this.setPoints([...this.points, point]);
    if (this.points.length < 3) return;
    const [a, b, c] = this.points;
    const longest = Math.max(a.distanceTo(b), b.distanceTo(c), c.distanceTo(a));
    if (new THREE.Triangle(a, b, c).getArea() <= 0.02 * longest ** 2) {
      this.setPoints(a.equals(b) ? [a] : [a, b]);
      return this.desk.complain('These points lie in a line. Click another, well to one side.');
    }
    this.turn(false);
    this.onPlane(new THREE.Plane().setFromCoplanarPoints(a, b, c));
  }

  /** @param {Vector[]} points */
  setPoints(points) {
    this.points = points;
    this.picked.show(points);
  }
}
