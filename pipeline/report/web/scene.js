/** @typedef {import('three').Object3D} Shape */
/** @typedef {import('three').Vector3} Vector */

const POINT_VERTEX_SHADER = `
  attribute vec4 paint;
  uniform float pixelsPerUnit;
  uniform float leastPixels;
  varying vec3 colour;
  void main() {
    vec4 local = modelViewMatrix * vec4(position, 1.0);
    colour = paint.rgb;
    gl_Position = projectionMatrix * local;
    gl_PointSize = clamp(exp2((paint.a * 255.0 - 127.5) / 8.0) * pixelsPerUnit / -local.z, leastPixels, 24.0);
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
    this.element = make('div', { className: 'scene' }, this.canvas);
    this.camera = new THREE.PerspectiveCamera(40, 1, layout.distance / 200, layout.distance * 200);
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
    this.controls.addEventListener('change', () => this.redraw());
    this.standBack();
    new ResizeObserver(() => this.fit()).observe(this.element);
  }

  /** Behind the middle camera, and a little above. */
  standBack() {
    const { cameras, middle, radius, distance, up } = this.layout;
    const target = this.controls.target.fromArray(middle);
    const away = new THREE.Vector3()
      .fromArray(cameras[cameras.length >> 1].centre)
      .sub(target)
      .normalize();
    away.addScaledVector(new THREE.Vector3().fromArray(up), 0.25).normalize();
    this.camera.position.copy(target).addScaledVector(away, Math.max(2.8 * radius, 1.5 * distance));
    this.controls.update();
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
   * @param {number} leastPixels
   * @returns {Shape}
   */
  pointsOf(bytes, leastPixels = 1.5) {
    const material = new THREE.ShaderMaterial({
      uniforms: { pixelsPerUnit: this.pixelsPerUnit, leastPixels: { value: leastPixels * devicePixelRatio } },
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
    this.camera.updateProjectionMatrix();
    // Half as wide again as the points stand apart, so that they close into a surface.
    this.pixelsPerUnit.value = 1.5 * this.camera.projectionMatrix.elements[5] * (height / 2) * devicePixelRatio;
    this.redraw();
  }

  redraw() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.renderer.render(this.scene, this.camera);
    });
  }
}

const NO_WEBGL = 'This browser gives no WebGL, which the 3-D view needs.';

/** @returns {boolean} */
function hasWebGl() {
  return document.createElement('canvas').getContext('webgl') !== null;
}
