const VERDICTS = {
  good: 'Verdict: good. The checks found nothing wrong.',
  doubtful: 'Verdict: doubtful. Look at the model before you rely on it.',
};

/**
 * @param {string} id
 * @param {string[]} headings A leading space marks a column of numbers.
 * @param {(Node | string)[][]} rows
 * @returns {HTMLElement}
 */
function tableOf(id, headings, rows) {
  /** @type {(tag: 'th' | 'td', cells: (Node | string)[]) => HTMLElement} */
  const rowOf = (tag, cells) =>
    make(
      'tr',
      {},
      ...cells.map((cell, i) => make(tag, { className: headings[i].startsWith(' ') ? 'number' : '' }, cell)),
    );
  const body = make('tbody', {});
  for (const cells of rows) body.append(rowOf('td', cells));
  return make('div', { className: 'sheet' }, make('table', { id }, make('thead', {}, rowOf('th', headings)), body));
}

/**
 * @param {RunReport} report
 * @returns {HTMLElement}
 */
function stageTable(report) {
  const longest = Math.max(...report.stages.map((stage) => stage.seconds), 0.001);
  const rows = report.stages.map((stage) => [
    stage.name,
    stage.key ? stage.summary : make('span', { className: 'bad' }, 'failed'),
    stage.device,
    stage.cached ? 'reused' : formatted(stage.seconds, 2),
    make('progress', { max: longest, value: stage.seconds }),
    formatted(stage.peak_memory_mib),
  ]);
  return tableOf('stages', ['Stage', 'Result', 'Device', ' Seconds', '', ' Peak MiB so far'], rows);
}

/**
 * @param {RunReport} report
 * @returns {HTMLElement}
 */
function photoTable({ photos }) {
  const reasons = new Map(photos.skipped.map(({ file, reason }) => [file, reason]));
  const usable = new Set(photos.usable.map(({ file }) => file));
  /** @type {PhotoRow[]} */
  const all = [...photos.usable, ...photos.skipped.filter(({ file }) => !usable.has(file))];
  const rows = all.map((photo) => [
    photo.file,
    formatted(photo.sharpness, 2),
    formatted(photo.features),
    formatted(photo.matches),
    formatted(photo.error_pixels, 2),
    formatted(photo.depth_coverage),
    make('span', { className: 'bad' }, reasons.get(photo.file) ?? ''),
  ]);
  const headings = ['Photo', ' Sharpness', ' Features', ' Matches', ' Error, px', ' Depth, %'];
  return tableOf('photos', [...headings, reasons.size > 0 ? 'Left out, because' : ''], rows);
}

/**
 * @param {RunReport} report
 * @param {HTMLElement | null} preview
 * @returns {HTMLElement}
 */
function summaryOf(report, preview) {
  /** @type {(value: string, label: string) => HTMLElement} */
  const figure = (value, label) => make('div', {}, make('b', {}, value), label);
  /** @type {(className: string, texts: string[]) => HTMLElement[]} */
  const notes = (className, texts) => texts.map((text) => make('p', { className: `note ${className}` }, text));
  return make(
    'article',
    {},
    make('h1', {}, report.error ? 'The run failed' : 'Reconstruction', make('small', {}, report.input)),
    ...notes('error', report.error ? [report.error] : []),
    ...notes(`verdict ${report.verdict}`, report.verdict ? [VERDICTS[report.verdict]] : []),
    ...notes('doubtful', report.doubts ?? []),
    make(
      'div',
      { className: 'figures' },
      figure(`${report.photos.registered} of ${report.photos.found}`, 'photos placed'),
      figure(`${formatted(report.seconds, 1)} s`, report.hardware ? `on ${report.hardware}` : 'in all'),
      figure(`${formatted(report.peak_memory_mib)} MiB`, 'of memory at most'),
    ),
    ...notes('advice', report.advice),
    ...notes('warning', report.warnings),
    ...(preview ? [preview] : []),
    make('h2', {}, 'Stages'),
    stageTable(report),
    make('h2', {}, 'Photos'),
    photoTable(report),
  );
}
