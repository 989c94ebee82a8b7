// Marking points in photos: control points, and the ends of scale bars.

/** @type {(edits: Edits) => string[]} The control points, and all others that have a mark. */
const pointNamesOf = ({ control, marks = {} }) => [
  ...new Set([...control, ...Object.keys(marks).filter((name) => Object.keys(marks[name]).length > 0)]),
];

/**
 * @param {Easel} easel
 * @param {Place} pixel Of the photo, whose first has its centre at 0.
 * @param {string} name
 * @param {string} colour
 */
function drawMark(easel, [x, y], name, colour) {
  const size = easel.canvas.width / 90;
  // The cross is open in the middle, where the target must show.
  for (const [dx, dy] of Object.values(ARROW_STEPS)) {
    /** @type {(reach: number) => Place} */
    const at = (reach) => [x + 0.5 + reach * size * dx, y + 0.5 + reach * size * dy];
    easel.stroke([at(0.3), at(1)], colour, size / 8);
  }
  Object.assign(easel.pen, { fillStyle: colour, font: `${1.5 * size}px sans-serif` });
  easel.pen.fillText(name, x + size, y - size / 2);
}

/** The points and the scale bars, beside the photo. */
class MarkPanel {
  /**
   * @param {Desk} desk
   * @param {(failure: string, patch: () => object, outcome: string) => void} store
   */
  constructor(desk, store) {
    this.store = store;
    this.name = make('input', { type: 'text', size: 10, value: 'A', autocomplete: 'off' });
    this.points = make('div', {});
    this.bars = make('div', {});
    const ends = [0, 1].map(() => make('input', { type: 'text', size: 5, autocomplete: 'off' }));
    const length = make('input', { type: 'text', size: 7, autocomplete: 'off' });
    const form = make('form', { className: 'fields' }, labelled('From', ends[0]), labelled('To', ends[1]));
    form.append(labelled('Length', length), make('button', {}, 'Add scale bar'));
    /** @type {string[]} */
    this.known = [];
    form.onsubmit = (event) => {
      event.preventDefault();
      const names = ends.map(({ value }) => value.trim());
      const unknown = names.find((name) => !this.known.includes(name));
      if (unknown !== undefined) return desk.complain(`"${unknown}" has no mark. Mark it first.`);
      const patch = () => ({ bars: { [names.join(' – ')]: { ends: names, metres: parseLength(length.value) } } });
      store('The scale bar was not added', patch, 'Added. Run again to scale the model.');
    };
    this.element = make('div', { className: 'side' }, this.points, make('h2', {}, 'Scale bars'), this.bars, form);
  }

  /** @param {Edits} edits */
  show(edits) {
    this.known = pointNamesOf(edits);
    /** @type {Column<string>[]} */
    const columns = [
      {
        heading: 'Point',
        value: (name) => name,
        show: (name) => make('button', { onclick: () => (this.name.value = name) }, name),
      },
      { heading: 'Marks', value: (name) => Object.keys(edits.marks?.[name] ?? {}).length, isNumber: true },
    ];
    this.points.replaceChildren(tableOf('points', columns, this.known));
    const rows = Object.entries(edits.bars ?? {}).map(([title, { metres }]) => {
      const onclick = () => this.store('It was not removed', () => ({ bars: { [title]: null } }), 'Removed.');
      return make('p', {}, `${title}: ${rounded(metres)} m `, make('button', { onclick }, `Remove ${title}`));
    });
    this.bars.replaceChildren(...rows);
  }
}

/** @param {Desk} desk */
function markStep(desk) {
  const { folder } = desk;
  let redraw = async () => {};
  /** @type {(failure: string, patch: () => object, outcome: string) => void} */
  const store = (failure, patch, outcome) =>
    void desk.act(failure, async () => {
      await ask('edits', patch());
      await redraw();
      return outcome;
    });
  const panel = new MarkPanel(desk, store);
  /** @type {(photo: number, pixel: Place | null) => void} */
  const setMark = (photo, pixel) => {
    const [point, name] = [panel.name.value.trim(), folder.names[photo]];
    if (!point) return desk.complain('Name the point first.');
    const outcome = `${pixel ? 'Marked' : 'Removed'} ${point} in ${name}.`;
    store('The mark was not saved', () => ({ marks: { [point]: { [name]: pixel } } }), outcome);
  };
  const remove = make('button', { className: 'last', onclick: () => setMark(desk.photo, null) }, 'Remove mark');
  desk.controls.append(photoList(desk).element, labelled('Point to mark', panel.name), remove);
  const slot = make('div', {});
  const page = make('div', { className: 'split' }, slot, panel.element);
  desk.on('move', () =>
    desk.load(async () => {
      const { photo } = desk;
      const name = folder.names[photo];
      const easel = new Easel(
        await askPhoto(`photo/${photo}?full`),
        `Marks in ${name}`,
        noZoom(),
        folder.quarterTurnsOf(photo),
      );
      const draw = async () => {
        /** @type {[Edits, Record<string, Place>]} */
        const [edits, predicted] = await Promise.all([askJson('edits'), askJson(`edits/predicted/${photo}`)]);
        panel.show(edits);
        easel.clear();
        for (const point of panel.known) {
          const own = edits.marks?.[point]?.[name];
          if (own ?? predicted[point]) drawMark(easel, own ?? predicted[point], point, own ? '#ff4d6d' : '#5ac8fa');
        }
      };
      await draw();
      easel.onClick = ([x, y]) => {
        if (x >= 0 && y >= 0 && x <= easel.canvas.width && y <= easel.canvas.height) setMark(photo, [x - 0.5, y - 0.5]);
      };
      return () => {
        redraw = draw;
        if (!page.isConnected) desk.stage.replaceChildren(page);
        slot.replaceChildren(easel.element);
        desk.say(
          'Click to mark the named point. Marks are red; once it has two, blue shows where the cameras expect it.',
        );
      };
    }),
  );
}
