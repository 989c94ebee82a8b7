/** @typedef {import('three').Object3D} Shape */
/** @typedef {import('three').Vector3} Vector */

const POINT_VERTEX_SHADER = `
  attribute vec4 paint;
  uniform float pixelsPerUnit;
  uniform float minPixels;
  varying vec3 colour;
  void main() {
    vec4 local = modelViewMatrix * vec4(position, 1.0);
    colour = paint.rgb;
    gl_Position = projectionMatrix * local;
    gl_PointSize = clamp(exp2((paint.a * 255.0 - 127.5) / 8.0) * pixelsPerUnit / -local.z, minPixels, 24.0);
  }`;
const POINT_FRAGMENT_SHADER = `
  varying vec3 colour;
  void main() {
    if (length(gl_PointCoord - 0.5) > 0.6) discard;
    gl_FragColor = vec4(colour, 1.0);
  }`;

/**
 * @param {ArrayBuffer} bytes Rows of three floats and four bytes.
 * @param {number} start
 * @param {number} count
 * @param {string} colourName
 * @param {number} channels
 * @returns {import('three').BufferGeometry}
 */
function geometryOfRows(bytes, start, count, colourName, channels) {
  const floats = new THREE.InterleavedBuffer(new Float32Array(bytes, start, 4 * count), 4);
  const colours = new THREE.InterleavedBuffer(new Uint8Array(bytes, start, 16 * count), 16);
  return new THREE.BufferGeometry()
    .setAttribute('position', new THREE.InterleavedBufferAttribute(floats, 3, 0))
    .setAttribute(colourName, new THREE.InterleavedBufferAttribute(colours, channels, 12, true));
}

const FIELD_OF_VIEW = 40;

/** A turnable view of a run's cameras and whatever else is shown. It draws only when something changes. */
class SceneView {
  /**
   * Throws if the browser has no WebGL.
   * @param {Layout} layout
   */
  constructor(layout) {
    this.layout = layout;
    this.renderer = new THREE.WebGLRenderer({ alpha: true });
    this.renderer.setPixelRatio(devicePixelRatio);
    this.canvas = this.renderer.domElement;
    Object.assign(this.canvas, {
      role: 'application',
      ariaLabel: '3-D view. Arrow keys turn it, or with Shift move it; plus and minus zoom, and 0 resets.',
    });
    this.element = make(
      'div',
      { className: 'scene' },
      this.canvas,
      make('span', { className: 'hint' }, 'Drag to turn, Ctrl and scroll to zoom'),
      make('button', { className: 'corner', onclick: () => this.reset() }, 'Reset view'),
    );
    this.camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW, 1, layout.distance / 200, layout.distance * 200);
    this.camera.up.fromArray(layout.up);
    this.camera.add(
      new THREE.DirectionalLight(0xffffff, 0.75).translateX(-layout.distance).translateY(layout.distance),
    );
    this.content = new THREE.Group();
    this.frusta = this.makeFrusta();
    this.scene = new THREE.Scene().add(this.camera, this.content, this.frusta, new THREE.AmbientLight(0xffffff, 0.25));
    this.pixelsPerUnit = { value: 1 };
    this.isDue = false;
    this.controls = new THREE.OrbitControls(this.camera, this.canvas);
    this.controls.screenSpacePanning = true;
    /** Whether the view shows all cameras at rest, and not just the subject. */
    this.framesCameras = false;
    /** Until the user moves it, the view keeps to its resting place. */
    this.isAtRest = true;
    /** @type {{ focal: number, shift: Place } | null} A photo's, in the screen's pixels; the shift is from the middle. */
    this.lens = null;
    /** @type {(() => void)[]} */
    this.afterDrawing = [];
    this.onMoved = () => {};
    this.listen();
    this.rest();
    new ResizeObserver(() => this.fit()).observe(this.element);
  }

  listen() {
    let isHeld = false;
    this.controls.addEventListener('start', () => (isHeld = true));
    this.controls.addEventListener('end', () => (isHeld = false));
    this.controls.addEventListener('change', () => (isHeld ? this.moved() : this.redraw()));
    // Within an article, the wheel scrolls the page. A pinch on a touchpad comes with ctrlKey.
    /** @type {(event: WheelEvent) => void} */
    const leaveToPage = (event) => {
      if (this.element.closest('article') && !event.ctrlKey && !event.metaKey) event.stopPropagation();
    };
    this.element.addEventListener('wheel', leaveToPage, { capture: true, passive: true });
    this.controls.enableKeys = false;
    this.canvas.addEventListener('keydown', (event) => this.moveByKey(event));
  }

  moved() {
    this.isAtRest = false;
    this.redraw();
    this.onMoved();
  }

  /** @param {KeyboardEvent} event */
  moveByKey(event) {
    const key = viewKeyOf(event);
    if (!key) return;
    if (key.resets) return this.reset();
    if (!this.controls.enabled) return;
    const { camera, controls } = this;
    const offset = camera.position.clone().sub(controls.target).divideScalar(key.zoom);
    const [right, up] = [0, 1].map((axis) => new THREE.Vector3().setFromMatrixColumn(camera.matrix, axis));
    const [x, y] = key.step;
    if (event.shiftKey) {
      controls.target.addScaledVector(right, 0.04 * x * offset.length());
      controls.target.addScaledVector(up, -0.04 * y * offset.length());
    } else {
      const tilt = offset.angleTo(camera.up);
      offset.applyAxisAngle(right, Math.min(Math.max(tilt + 0.1 * y, 0.01), Math.PI - 0.01) - tilt);
      offset.applyAxisAngle(camera.up, 0.1 * x);
    }
    this.look(offset.add(controls.target), controls.target);
    this.moved();
  }

  /**
   * @param {Vector} eye
   * @param {Vector} target
   */
  look(eye, target) {
    this.camera.position.copy(eye);
    this.controls.target.copy(target);
    this.controls.update();
    this.camera.updateMatrixWorld();
    this.redraw();
  }

  reset() {
    this.rest();
    this.onMoved();
  }

  /** Behind the middle camera, and somewhat above. */
  rest() {
    const { cameras, middle, radius, distance } = this.layout;
    const target = new THREE.Vector3().fromArray(middle);
    const away = new THREE.Vector3()
      .fromArray(cameras[cameras.length >> 1].centre)
      .sub(target)
      .normalize();
    away.addScaledVector(this.camera.up, this.framesCameras ? 0.6 : 0.25).normalize();
    this.isAtRest = true;
    let range = Math.max(2.8 * radius, 1.5 * distance);
    if (this.framesCameras) {
      const points = [middle, ...cameras.flatMap(({ centre, corners }) => [centre, ...corners])].map((point) =>
        new THREE.Vector3().fromArray(point),
      );
      new THREE.Box3().setFromPoints(points).getCenter(target);
      range = Math.max(range, this.rangeToSee(points, target, away));
    }
    this.look(away.multiplyScalar(range).add(target), target);
  }

  /**
   * @param {Vector[]} points
   * @param {Vector} target
   * @param {Vector} away From the target to the eye.
   * @returns {number} How far from the target the eye must be to see them all, with a margin.
   */
  rangeToSee(points, target, away) {
    const toEye = new THREE.Matrix4().lookAt(away, new THREE.Vector3(), this.camera.up).transpose();
    const slope = 0.85 * Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
    return points.reduce((range, point) => {
      const { x, y, z } = point.clone().sub(target).applyMatrix4(toEye);
      return Math.max(range, z + Math.max(Math.abs(x) / this.camera.aspect, Math.abs(y)) / slope);
    }, 0);
  }

  /** @returns {Shape} */
  makeFrusta() {
    const ends = this.layout.cameras.flatMap(({ centre, corners }) =>
      corners.flatMap((corner, i) => [...centre, ...corner, ...corner, ...corners[(i + 1) % 4]]),
    );
    const geometry = new THREE.BufferGeometry().setAttribute('position', new THREE.Float32BufferAttribute(ends, 3));
    return new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ color: 0x5ac8fa }));
  }

  /**
   * @param {ArrayBuffer} bytes As packPoints writes them.
   * @param {number} minPixels
   * @returns {import('three').Points}
   */
  pointsOf(bytes, minPixels = 1.5) {
    const material = new THREE.ShaderMaterial({
      uniforms: { pixelsPerUnit: this.pixelsPerUnit, minPixels: { value: minPixels * devicePixelRatio } },
      vertexShader: POINT_VERTEX_SHADER,
      fragmentShader: POINT_FRAGMENT_SHADER,
    });
    const points = new THREE.Points(geometryOfRows(bytes, 0, bytes.byteLength / 16, 'paint', 4), material);
    points.frustumCulled = false;
    return points;
  }

  /** @param {...Shape} shapes */
  show(...shapes) {
    this.content.remove(...this.content.children);
    for (const shape of shapes) this.content.add(shape);
    this.redraw();
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (width === 0 || height === 0) return;
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    const { lens } = this;
    this.camera.fov = lens ? (Math.atan(height / 2 / lens.focal) * 360) / Math.PI : FIELD_OF_VIEW;
    this.camera.setViewOffset(width, height, -(lens?.shift[0] ?? 0), -(lens?.shift[1] ?? 0), width, height);
    if (this.isAtRest) this.rest();
    // Half as wide again as the points stand apart, so that they close into a surface.
    this.pixelsPerUnit.value = 1.5 * this.camera.projectionMatrix.elements[5] * (height / 2) * devicePixelRatio;
    this.redraw();
  }

  redraw() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      // A wide site is seen from far beyond the cameras' own distance.
      this.camera.far = 200 * this.layout.distance + 4 * this.camera.position.distanceTo(this.controls.target);
      this.camera.updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
      for (const follow of this.afterDrawing) follow();
    });
  }
}

const NO_WEBGL = 'This browser gives no WebGL, which the 3-D view needs.';

/** @returns {boolean} */
function hasWebGl() {
  return document.createElement('canvas').getContext('webgl') !== null;
}
