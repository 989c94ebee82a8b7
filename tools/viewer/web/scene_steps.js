// The steps that show a cloud or a mesh among the cameras.

/**
 * @param {Desk} desk
 * @param {SharedView} shared
 * @returns {HTMLElement[]}
 */
function cameraControls(desk, shared) {
  const { address } = desk;
  const { view, cameras, through } = shared;
  const list = photoList(desk, (photo) => (cameras.has(photo) ? '' : ' (no camera)'));
  const look = make('button', {}, 'Look through');
  look.onclick = () => address.go({ through: address.now.through ? undefined : 'camera' });
  const frusta = make('button', { ariaPressed: String(shared.showsCameras) }, 'Show cameras');
  frusta.onclick = () => {
    frusta.ariaPressed = String((view.frusta.visible = shared.showsCameras = !shared.showsCameras));
    view.redraw();
  };
  desk.on('move', () => {
    look.ariaPressed = String(Boolean(address.now.through));
    frusta.hidden = Boolean(address.now.through) && cameras.has(desk.photo);
  });
  return [list.element, make('div', { className: 'group' }, look, frusta), through.element];
}

/**
 * @param {Desk} desk
 * @returns {string} How the chosen photo was placed, and how surely.
 */
function cameraFacts({ photo, folder: { report } }) {
  const { file, rotation_sigma_degrees: sigma } = report.photos.usable[photo];
  const entry = report.registration?.find((each) => each.file === file);
  if (!entry) return '';
  const sureness = sigma === undefined ? '' : ` Its turn is known to ±${formatted(sigma, 3)}°.`;
  return `${file} was placed by ${wayOf(entry)}.${sureness}`;
}

/**
 * @param {Record<string, [ShapeSource, string]>} kinds By label: the shapes, and a caption.
 * @param {boolean} framesCameras
 * @returns {(desk: Desk) => void}
 */
function sceneStep(kinds, framesCameras = false) {
  const labels = Object.keys(kinds);
  /** @type {(desk: Desk, shared: SharedView) => Promise<() => void>} */
  const fetchShapes = async (desk, shared) => {
    const [source, caption] = kinds[chosenKind(desk, labels)];
    const name = desk.folder.names[desk.photo];
    const wantsPhoto = Boolean(desk.address.now.through);
    const [shapes, photo] = await Promise.all([
      shared.shapesOf(source),
      wantsPhoto && shared.cameras.has(desk.photo) ? askPhoto(`photo/${desk.photo}?ideal`) : null,
    ]);
    const through = photo ? `Through the camera of ${name}, over its undistorted photo.` : `${name} has no camera.`;
    return () => {
      if (shared.view.element.parentNode !== desk.stage) desk.stage.replaceChildren(shared.view.element);
      shared.show(shapes, framesCameras, photo);
      desk.say(`${wantsPhoto ? through : caption} ${framesCameras ? cameraFacts(desk) : ''}`);
    };
  };
  return (desk) =>
    desk.load(async () => {
      const shared = await SharedView.of(desk);
      return () => {
        desk.controls.append(...kindChoice(desk, labels), ...cameraControls(desk, shared), shared.ruler.element);
        if (desk.folder.report.outputs.includes('mesh.ply')) desk.controls.append(shared.volume.element);
        if (shared.level.isOn) shared.choose(null);
        desk.on('state', () => shared.ruler.followScale());
        desk.on('move', () => desk.load(() => fetchShapes(desk, shared)));
      };
    });
}

/** @param {Desk} desk */
function meshStep(desk) {
  /** @type {Record<string, [ShapeSource, string]>} */
  const kinds = {
    'After the cut': [meshSource('after'), 'Lines of sight and a minimum cut have closed holes and removed debris.'],
    'Before the cut': [meshSource('before'), 'The surface that the votes give on their own.'],
  };
  // The runs of earlier releases did not keep it.
  if (desk.folder.report.stages.some((stage) => stage.inferred_percent !== undefined))
    kinds.Inferred = [
      confidenceSource,
      'Orange surface is inferred: it bridges a gap, or is a plane on a plain surface.',
    ];
  sceneStep(kinds)(desk);
}
