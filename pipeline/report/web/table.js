// Tables that sort by any column, and mark their weakest rows.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => string | number | undefined} value What it sorts by.
 * @property {(row: Row) => Node | string} [show] By default the value.
 * @property {boolean} [isNumber]
 * @property {'low' | 'high'} [weak] Which end is the bad one.
 */

/** More would make the page slow to open. */
const ROWS_AT_FIRST = 1000;

/**
 * The worst tenth, or the worst one, if that is worse than the median.
 * @template Row
 * @param {Column<Row>} column
 * @param {Row[]} rows
 * @returns {Set<Row>}
 */
function weakestOf({ value, weak }, rows) {
  if (!weak) return new Set();
  /** @type {(row: Row) => number} */
  const badness = (row) => Number(value(row)) * (weak === 'high' ? 1 : -1);
  const ranked = rows.filter((row) => value(row) !== undefined).sort((a, b) => badness(b) - badness(a));
  const usual = ranked[ranked.length >> 1];
  return new Set(ranked.slice(0, Math.ceil(ranked.length / 10)).filter((row) => badness(row) > badness(usual)));
}

/**
 * Rows without a value come last either way.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {number} sign
 * @returns {Row[]}
 */
function sortedBy(rows, { value, isNumber }, sign) {
  return [...rows].sort((one, other) => {
    const [a, b] = [value(one), value(other)];
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return sign * (isNumber ? Number(a) - Number(b) : compareNames(String(a), String(b)));
  });
}

/**
 * @template Row
 * @param {string} id
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @returns {HTMLElement}
 */
function tableOf(id, columns, rows) {
  const weakest = columns.map((column) => weakestOf(column, rows));
  /** @type {(row: Row, i: number) => HTMLElement} */
  const cellOf = (row, i) => {
    const { value, show, isNumber, weak } = columns[i];
    const cell = make('td', { className: isNumber ? 'number' : '' }, show?.(row) ?? String(value(row) ?? ''));
    const reason = `Among the ${weak}est`;
    if (weakest[i].has(row))
      cell.prepend(make('span', { className: 'weak', role: 'img', ariaLabel: reason, title: reason }));
    return cell;
  };
  /** @type {Map<Row, HTMLElement>} */
  const lines = new Map();
  /** @type {(row: Row) => HTMLElement} */
  const lineOf = (row) => {
    const line = lines.get(row) ?? make('tr', {}, ...columns.map((_, i) => cellOf(row, i)));
    lines.set(row, line);
    return line;
  };
  const body = make('tbody', {});
  const isWhole = rows.length <= ROWS_AT_FIRST || visit.memory.wholeTables?.includes(id);
  const more = make('button', { hidden: isWhole }, `Show all ${formatted(rows.length)}`);
  let ordered = rows;
  const fill = () => {
    body.replaceChildren();
    for (const row of more.hidden ? ordered : ordered.slice(0, ROWS_AT_FIRST)) body.append(lineOf(row));
  };
  more.onclick = () => {
    more.hidden = true;
    visit.amend({ wholeTables: [...(visit.memory.wholeTables ?? []), id] });
    fill();
  };
  const sort = () => {
    const order = visit.memory.orders?.[id];
    for (const [i, column] of columns.entries()) {
      const isChosen = column.heading === order?.heading;
      headings[i].ariaSort = isChosen ? (order.ascends ? 'ascending' : 'descending') : null;
      if (isChosen) ordered = sortedBy(rows, column, order.ascends ? 1 : -1);
    }
    fill();
  };
  const headings = columns.map((column) => {
    const button = make('button', { ariaLabel: `Sort by ${column.heading}` }, column.heading);
    const heading = make('th', { scope: 'col', className: column.isNumber ? 'number' : '' }, button);
    button.onclick = () => {
      // The first press brings the weakest to the top.
      const ascends = heading.ariaSort ? heading.ariaSort === 'descending' : column.weak !== 'high';
      visit.amend({ orders: { ...visit.memory.orders, [id]: { heading: column.heading, ascends } } });
      sort();
    };
    return heading;
  });
  sort();
  const table = make('table', { id }, make('thead', {}, make('tr', {}, ...headings)), body);
  if (weakest.some(({ size }) => size > 0))
    table
      .createCaption()
      .append(make('span', { className: 'weak' }), 'marks the worst tenth of a column, which may still be good.');
  return make('div', { className: 'sheet', id: `${id}-sheet` }, table, more);
}
