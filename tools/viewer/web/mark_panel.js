// The points and the scale bars, beside the photo that is being marked.

/** @typedef {Record<string, Record<string, Place>>} Sightings Pixels, by point and then by photo. */

/** @type {(edits: Edits) => string[]} The control points, and all others that have a mark. */
const pointNamesOf = ({ control, marks = {} }) => [
  ...new Set([...control, ...Object.keys(marks).filter((name) => Object.keys(marks[name]).length > 0)]),
];

/**
 * @param {Edits} edits
 * @param {Sightings} predicted
 * @param {string} point
 * @returns {Map<string, number | undefined>} By photo, how far its mark lies from where all the marks put the point.
 */
function markErrorsOf({ marks }, predicted, point) {
  const own = Object.entries(marks?.[point] ?? {});
  return new Map(
    own.map(([photo, [x, y]]) => {
      const expected = own.length > 1 ? predicted[point]?.[photo] : undefined;
      return [photo, expected && Math.hypot(x - expected[0], y - expected[1])];
    }),
  );
}

class MarkPanel {
  /**
   * @param {Desk} desk
   * @param {(failure: string, patch: () => object, outcome: () => string) => void} store
   */
  constructor(desk, store) {
    this.desk = desk;
    this.store = store;
    this.tables = make('div', { className: 'stack' });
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
      store('The scale bar was not added', patch, () => 'Added the scale bar.');
    };
    const bars = [make('h2', {}, 'Scale bars'), this.bars, form];
    this.element = make('div', { className: 'side', id: 'side' }, this.tables, ...bars);
  }

  /**
   * @param {Edits} edits
   * @param {Sightings} predicted
   * @param {string} chosen
   */
  show(edits, predicted, chosen) {
    const { desk } = this;
    const step = desk.stepNamed('Marks');
    this.known = pointNamesOf(edits);
    /** @type {(heading: string, value: (name: string) => number | undefined) => Column<string>} */
    const errors = (heading, value) => ({ heading, value, show: (name) => formatted(value(name), 1), isNumber: true });
    /** @type {(point: string) => number | undefined} */
    const worstOf = (point) => [...markErrorsOf(edits, predicted, point).values()].sort((a = -1, b = -1) => b - a)[0];
    /** @type {Column<string>[]} */
    const points = [
      { heading: 'Point', value: (name) => name, show: (point) => desk.linkTo(point, step, { point }) },
      { heading: 'Marks', value: (name) => Object.keys(edits.marks?.[name] ?? {}).length, isNumber: true },
      errors('Worst, px', worstOf),
    ];
    const own = markErrorsOf(edits, predicted, chosen);
    /** @type {Column<string>[]} */
    const marks = [
      {
        heading: 'Marked in',
        value: (name) => name,
        show: (photo) => desk.linkTo(photo, step, { photo, point: chosen }),
      },
      errors('Error, px', (photo) => own.get(photo)),
    ];
    this.tables.replaceChildren(
      ...(this.known.length > 0 ? [tableOf('points', points, this.known)] : []),
      ...(own.size > 0 ? [tableOf('marks', marks, [...own.keys()].sort(compareNames))] : []),
    );
    const rows = Object.entries(edits.bars ?? {}).map(([title, { metres }]) => {
      const onclick = () =>
        this.store(
          'It was not removed',
          () => ({ bars: { [title]: null } }),
          () => 'Removed.',
        );
      return make('p', {}, `${title}: ${rounded(metres)} m `, make('button', { onclick }, `Remove ${title}`));
    });
    this.bars.replaceChildren(...rows);
  }
}
