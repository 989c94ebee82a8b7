/** The one 3-D view of a run, which all steps share so that the eye stays where it is. It follows the address. */
class SharedView {
  /** @type {{ run: string, ready: Promise<SharedView> } | null} */
  static latest = null;

  /**
   * @param {Desk} desk
   * @returns {Promise<SharedView>}
   */
  static of(desk) {
    const { run } = desk.folder.state;
    if (SharedView.latest?.run === run) return SharedView.latest.ready;
    // Browsers allow only a few WebGL contexts.
    SharedView.latest?.ready.then(({ view }) => view.renderer.forceContextLoss()).catch(() => {});
    const ready = (async () => {
      if (!hasWebGl()) throw new Error(NO_WEBGL);
      return new SharedView(desk, await askJson('layout'));
    })();
    const latest = (SharedView.latest = { run, ready });
    ready.catch(() => (latest.run = '')); // the next call tries again
    return ready;
  }

  /**
   * @param {Desk} desk
   * @param {Omit<Layout, 'cameras'> & { cameras: ViewerCamera[] }} layout
   */
  constructor(desk, layout) {
    this.desk = desk;
    this.view = new SceneView(layout);
    this.cameras = new Map(layout.cameras.map((camera) => [camera.photo, camera]));
    this.ruler = new Ruler(this.view, desk);
    this.volume = new VolumeTool(this.view, desk);
    this.level = new LevelTool(this.view, desk);
    /** @type {SceneTool[]} One at a time takes the clicks. */
    this.tools = [this.ruler, this.volume, this.level];
    for (const tool of this.tools) tool.toggle.onclick = () => this.choose(tool.isOn ? null : tool);
    this.names = new CameraNames(this.view, this.cameras, desk.folder.shortNames);
    this.through = new CameraView(this.view, (spot) => this.tool?.pick(spot));
    /** @type {Map<ShapeSource, Shape[]>} */
    this.shapes = new Map();
    this.showsCameras = true;
    this.view.onMoved = () => this.noteView();
    followWithDetail(this.view, desk);
    this.listen();
  }

  get tool() {
    return this.tools.find(({ isOn }) => isOn);
  }

  /** @param {SceneTool | null} tool */
  choose(tool) {
    this.tool?.turn(false);
    tool?.turn(true);
  }

  listen() {
    const { canvas } = this.view;
    /** @type {Place} */
    let pressed = [0, 0];
    canvas.addEventListener('pointerdown', ({ offsetX, offsetY }) => (pressed = [offsetX, offsetY]));
    // Not "click", which the orbit controls suppress for a finger.
    canvas.addEventListener('pointerup', ({ offsetX: x, offsetY: y, button }) => {
      if (button !== 0 || Math.hypot(x - pressed[0], y - pressed[1]) >= CLICK_TRAVEL) return;
      if (this.tool) return this.tool.pick([x, y]);
      const photo = this.names.cameraAt([x, y]);
      if (photo !== undefined) this.desk.address.go({ photo: this.desk.folder.names[photo] });
    });
    canvas.addEventListener('keydown', ({ key }) => {
      if (key === 'Enter') this.tool?.pick([canvas.clientWidth / 2, canvas.clientHeight / 2]);
    });
  }

  /**
   * @param {ShapeSource} source
   * @returns {Promise<Shape[]>}
   */
  async shapesOf(source) {
    const shapes = this.shapes.get(source) ?? (await source(this.view));
    this.shapes.set(source, shapes);
    return shapes;
  }

  noteView() {
    const { camera, controls, isAtRest } = this.view;
    const numbers = [...camera.position.toArray(), ...controls.target.toArray()];
    this.desk.address.amend({ view: isAtRest ? undefined : numbers.map((value) => value.toPrecision(7)).join('_') });
  }

  /**
   * @param {Shape[]} shapes
   * @param {boolean} framesCameras
   * @param {ImageBitmap | null} photo The chosen one, to look through its camera.
   */
  show(shapes, framesCameras, photo = null) {
    const { view, desk } = this;
    const camera = this.cameras.get(desk.photo);
    view.framesCameras = framesCameras;
    view.frusta.visible = this.showsCameras && !photo;
    this.names.chosen = view.element.closest('article') ? undefined : desk.photo;
    view.show(...shapes);
    if (photo && camera) return this.through.enter(camera, photo, desk.folder.quarterTurnsOf(desk.photo));
    this.through.use(null);
    const numbers = desk.address.now.view?.split('_').map(Number);
    if (numbers?.length !== 6 || !numbers.every(Number.isFinite)) return view.rest();
    view.isAtRest = false;
    view.look(new THREE.Vector3().fromArray(numbers), new THREE.Vector3().fromArray(numbers, 3));
  }
}
