// Drawing, saving and removing masks.

/** @type {MaskSheet | null} */
let openSheet = null;

/** @type {Set<string>} The photos whose masks are being saved or removed. */
const masksInTransit = new Set();

/**
 * The request holds the whole drawing, so the user may move on at once. The draft goes only once the server has agreed.
 * @param {MaskSheet} sheet
 * @param {'save' | 'remove'} action
 */
function storeMask({ desk, photo, name, drawn, drawing, present }, action) {
  if (masksInTransit.has(name)) return desk.tell(`The mask of ${name} is still being written.`);
  if (action === 'save' && drawn.length === 0) return desk.tell('Draw a box or a stroke first.');
  if (action === 'remove' && present.source !== 'saved')
    return desk.tell(`${name} has no saved mask. Undo takes back what you drew.`);
  masksInTransit.add(name);
  desk.act(`The mask of ${name} was not ${action}d`, async () => {
    try {
      await ask(`mask/${photo}/${action}`, drawing);
      // What was drawn meanwhile stays, and touches up the saved mask.
      const later = maskDrafts.of(name).filter((mark) => !drawn.includes(mark));
      if (action === 'save') maskDrafts.set(name, later);
    } finally {
      await Promise.all([desk.folder.refresh(), openSheet?.name === name && openSheet.reload()]);
      openSheet?.changed();
      masksInTransit.delete(name);
    }
    if (openSheet?.name === name) openSheet.cut();
    const count = desk.folder.state.masked.filter(Boolean).length;
    const done = action === 'save' ? 'Saved' : 'Removed';
    return `${done} the mask of ${name}; ${count} saved in all.`;
  });
}

/** @param {Desk} desk */
function maskStep(desk) {
  const { folder } = desk;
  /** @type {Brush} */
  const brush = { tool: 'Box', radius: 0.008 };
  const { element, list, relabel } = photoList(desk, (photo) => {
    if (maskDrafts.of(folder.names[photo]).length > 0) return ' (not saved)';
    return folder.state.masked[photo] ? ' (saved)' : '';
  });
  // Room for the note, so that the tools stay where they are when it appears.
  list.style.minWidth = `${Math.max(...folder.shortNames.map((name) => name.length)) + 14}ch`;
  const tools = choiceOf('Tool', ['Box', 'Keep', 'Drop'], (tool) => tools.show((brush.tool = tool)));
  tools.show(brush.tool);
  const size = make('input', { type: 'range', min: '2', max: '40', value: '8' });
  size.oninput = () => (brush.radius = size.valueAsNumber / 1000);
  desk.controls.append(
    element,
    tools.element,
    labelled('Brush size', size),
    make(
      'div',
      { className: 'group last' },
      make('button', { onclick: () => openSheet?.setDrawn(openSheet.drawn.slice(0, -1)) }, 'Undo'),
      make('button', { onclick: () => openSheet && storeMask(openSheet, 'remove') }, 'Remove mask'),
      make('button', { onclick: () => openSheet && storeMask(openSheet, 'save') }, 'Save mask'),
    ),
  );
  desk.on('state', relabel);
  desk.on('move', () =>
    desk.load(async () => {
      const { photo } = desk;
      openSheet = null;
      const [picture, present] = await Promise.all([askPhoto(`photo/${photo}`), askPresentMask(photo)]);
      return () => {
        const easel = new Easel(
          picture,
          `Mask of ${folder.names[photo]}`,
          zoomOf(folder.names[photo]),
          folder.quarterTurnsOf(photo),
        );
        const sheet = (openSheet = new MaskSheet(desk, photo, easel, present, relabel));
        easel.tool = (place) => sheet.begin(place, brush);
        desk.stage.replaceChildren(easel.element);
        sheet.cut();
      };
    }),
  );
}
