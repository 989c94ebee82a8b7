// Levelling, turning and cropping the model by hand.

/**
 * @param {Desk} desk
 * @param {SharedView} shared
 * @param {PlacementBox} box
 * @param {Shape} cloud
 * @returns {HTMLElement}
 */
function levelControls(desk, { level, view }, box, cloud) {
  level.onPlane = (plane) => {
    box.levelOn(plane);
    desk.tell('The grid lies on that plane now. If it is the floor, save the placement.');
  };
  const largest = make('button', {}, 'Level by the largest plane');
  largest.onclick = () => {
    const plane = cloud instanceof THREE.Points && largestPlaneOf(cloud, view.layout.radius);
    if (plane) level.onPlane(plane);
    else desk.complain('The model has no plane. Click three points, or use the sliders.');
  };
  return make('div', { className: 'group' }, level.toggle, largest);
}

/**
 * @param {Desk} desk
 * @param {PlacementBox} box
 * @returns {HTMLElement}
 */
function placementButtons(desk, box) {
  const { folder } = desk;
  /** @type {(label: string, edits: () => Promise<Edits>, outcome: string) => HTMLElement} */
  const buttonFor = (label, edits, outcome) => {
    const work = async () => {
      box.placement = (await edits()).placement;
      placementDrafts.set('draft', undefined);
      return outcome;
    };
    return make('button', { onclick: () => desk.act('The placement is as it was', work) }, label);
  };
  return make(
    'div',
    { className: 'group last' },
    buttonFor('Discard changes', () => askJson('edits'), 'This is the saved placement.'),
    buttonFor('Clear placement', () => folder.edit({ placement: null }), 'Cleared the placement.'),
    buttonFor('Save placement', () => folder.edit({ placement: box.placement }), 'Saved the placement.'),
  );
}

/** @param {Desk} desk */
function placeStep(desk) {
  desk.load(async () => {
    const { folder } = desk;
    const shared = await SharedView.of(desk);
    const source = folder.reached('vote') ? keptSource : sparseSource;
    /** @type {[Shape[], Edits]} */
    const [shapes, edits] = await Promise.all([shared.shapesOf(source), askJson('edits')]);
    return () => {
      const mayTurn = folder.report.frame?.coordinate_system === 'local';
      const cameras = [...shared.cameras.values()].map((camera) => ({ ...camera, name: folder.names[camera.photo] }));
      /** @type {PlacementBox} */
      const box = new PlacementBox(shared.view, mayTurn, () => keepPlacementDraft(box.placement, cameras));
      shared.choose(null);
      if (mayTurn) desk.controls.append(levelControls(desk, shared, box, shapes[0]));
      desk.controls.append(placementButtons(desk, box));
      const scene = make('div', {}, shared.view.element, box.handles.element);
      desk.stage.replaceChildren(make('div', { className: 'split' }, scene, box.element));
      box.placement = placementDraftFor(cameras) ?? edits.placement;
      desk.on('move', () => shared.show([...shapes, box.shape], false));
      desk.on('state', () => {
        box.unit = { name: folder.unit, factor: folder.state.scale.factor };
        box.update();
      });
      desk.say(
        mayTurn
          ? 'Lay the grid on the floor and turn it. Drag the box’s dots in round what is to stay.'
          : 'Drag the box’s dots in round what is to stay. This model’s axes are fixed by GPS, control points or its cameras.',
      );
    };
  });
}
