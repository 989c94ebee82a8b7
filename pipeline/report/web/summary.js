// The summary of a run, which the report and the viewer share.

/**
 * Makes a text lead to what it is about, if the page can show that.
 * @callback Lead
 * @param {string} text
 * @param {string} topic A stage's name, "photo" or "residuals".
 * @param {string[]} photos The one that the text is about, and perhaps its partner in a pair.
 * @returns {Node | string}
 */

const VERDICTS = {
  good: 'Verdict: good. The checks found nothing wrong.',
  doubtful: 'Verdict: doubtful. Look at the model before you rely on it.',
};

/** @type {Record<string, string>} Where to look for what a stage remarks on, if not at that stage's own result. */
const TOPICS_OF_STAGES = { ingest: 'photo', align: 'sparse', fuse: 'depth' };

/** @type {(stage: StageRow) => number | undefined} What it took when it was computed, perhaps in an earlier run. */
const secondsOf = (stage) => (stage.cached ? stage.computed_seconds : stage.seconds);

/** @type {(entry: NonNullable<RunReport['registration']>[number]) => string} How a photo came into the model. */
const wayOf = ({ by, from, inliers }) => `${by}, with ${from}, on ${formatted(inliers)} matches`;

/** @type {(stage: StageRow) => number} */
const memoryOf = (stage) => (stage.cached && stage.computed_peak_memory_mib) || stage.peak_memory_mib;

/**
 * @param {RunReport} report
 * @param {Lead} lead
 * @returns {HTMLElement}
 */
function stageTable({ stages }, lead) {
  const longest = Math.max(...stages.map((stage) => secondsOf(stage) ?? 0), 0.001);
  /** @type {(stage: StageRow) => HTMLElement} */
  const timeOf = (stage) => {
    const bar = make('progress', { max: longest, value: secondsOf(stage) ?? 0, ariaHidden: 'true' });
    return make('span', {}, formatted(secondsOf(stage), 2), bar);
  };
  /** @type {Column<StageRow>[]} */
  const columns = [
    { heading: 'Stage', value: (stage) => stages.indexOf(stage), show: ({ name }) => lead(name, name, []) },
    {
      heading: 'Result',
      value: ({ summary }) => summary,
      show: ({ key, summary }) => (key ? summary : make('span', { className: 'bad' }, 'failed')),
    },
    { heading: 'Device', value: ({ device, cached }) => (cached ? `${device}, reused` : device) },
    { heading: 'Seconds', value: secondsOf, show: timeOf, isNumber: true, weak: 'high' },
    { heading: 'Peak MiB so far', value: memoryOf, show: (stage) => formatted(memoryOf(stage)), isNumber: true },
  ];
  return tableOf('stages', columns, stages);
}

/**
 * @param {RunReport} report
 * @param {Lead} lead
 * @returns {HTMLElement}
 */
function photoTable({ photos, registration, lenses }, lead) {
  const reasons = new Map(photos.skipped.map(({ file, reason }) => [file, reason]));
  const usable = new Set(photos.usable.map(({ file }) => file));
  /** @type {PhotoRow[]} */
  const all = [...photos.usable, ...photos.skipped.filter(({ file }) => !usable.has(file))];
  /** @type {(heading: string, field: PhotoFigure, decimals: number, topic: string) => Column<PhotoRow>} */
  const figure = (heading, field, decimals, topic) => ({
    heading,
    value: (photo) => photo[field],
    show: (photo) => (field in photo ? lead(formatted(photo[field], decimals), topic, [photo.file]) : ''),
    isNumber: true,
    weak: field === 'error_pixels' || field === 'rotation_sigma_degrees' ? 'high' : 'low',
  });
  /** @type {Column<PhotoRow>[]} */
  const columns = [
    {
      heading: 'Photo',
      value: ({ file }) => file,
      show: ({ file }) => (usable.has(file) ? lead(file, 'photo', [file]) : file),
    },
    figure('Sharpness', 'sharpness', 2, 'photo'),
    figure('Features', 'features', 0, 'features'),
    figure('Matches', 'matches', 0, 'match'),
    figure('Error, px', 'error_pixels', 2, 'residuals'),
    figure('Depth, %', 'depth_coverage', 0, 'depth'),
  ];
  if (photos.usable.some((photo) => 'rotation_sigma_degrees' in photo))
    columns.push(figure('Turn ±, °', 'rotation_sigma_degrees', 3, 'sparse'));
  if (lenses && lenses.length > 1) columns.push({ heading: 'Lens', value: ({ lens }) => lens, isNumber: true });
  if (registration) {
    const ways = new Map(registration.map((entry) => [entry.file, wayOf(entry)]));
    columns.push({ heading: 'Placed by', value: ({ file }) => ways.get(file) });
  }
  if (reasons.size > 0) {
    columns.push({
      heading: 'Left out, because',
      value: ({ file }) => reasons.get(file),
      show: ({ file }) => make('span', { className: 'bad' }, reasons.get(file) ?? ''),
    });
  }
  return tableOf('photos', columns, sortedBy(all, columns[0], 1));
}

/**
 * @param {RunReport} report
 * @returns {HTMLElement[]} None if the cameras were given.
 */
function lensSection({ lenses }) {
  if (!lenses) return [];
  /** @type {Column<LensRow>[]} */
  const columns = [
    { heading: 'Lens', value: (lens) => lenses.indexOf(lens) + 1, isNumber: true },
    { heading: 'Pixels', value: ({ width, height }) => `${width} × ${height}` },
  ];
  for (const name of new Set(lenses.flatMap(({ parameters }) => Object.keys(parameters)))) {
    const decimals = /^[fc]/.test(name) ? 2 : 4;
    /** @type {(lens: LensRow) => string} */
    const show = ({ parameters }) => {
      const { value, sigma } = parameters[name] ?? {};
      return formatted(value, decimals) + (sigma ? ` ± ${formatted(sigma, decimals)}` : '');
    };
    columns.push({ heading: name, value: ({ parameters }) => parameters[name]?.value, show, isNumber: true });
  }
  const caption =
    '± is one standard deviation from random errors. Systematic errors come on top, and are often larger.';
  return [make('h2', {}, 'Lenses'), tableOf('lenses', columns, lenses), make('p', {}, caption)];
}

/**
 * A doubt, a warning or some advice, in which each photo's name leads to the matter.
 * @param {string} text
 * @param {string} stage The one that made it, if the report says.
 * @param {RunReport} report
 * @param {Lead} lead
 * @returns {(Node | string)[]}
 */
function remarkOf(text, stage, { photos }, lead) {
  const usable = new Set(photos.usable.map(({ file }) => file));
  // A skipped file's name may end in a usable one's.
  const pieces = splitAtNames(text, [...usable, ...photos.skipped.map(({ file }) => file)]);
  const topic = TOPICS_OF_STAGES[stage] ?? (stage || 'photo');
  return pieces.map((piece, i) => {
    if (i % 2 === 0 || !usable.has(piece)) return piece;
    const side = [-1, 1].find((side) => pieces[i + side] === ' and ' && usable.has(pieces[i + 2 * side]));
    return side ? lead(piece, 'match', [piece, pieces[i + 2 * side]]) : lead(piece, topic, [piece]);
  });
}

/**
 * @param {RunReport} report
 * @returns {HTMLElement}
 */
function figuresOf({ photos, stages, seconds, hardware, peak_memory_mib }) {
  const reused = stages.filter(({ cached }) => cached);
  const saved = reused.reduce((sum, stage) => sum + (secondsOf(stage) ?? 0), 0);
  const time =
    saved > 0
      ? `in all; the last run took ${formatted(seconds, 1)} s, and reused ${reused.length} of ${stages.length} stages`
      : hardware && `on ${hardware}`;
  return make(
    'div',
    { className: 'figures' },
    figureOf(`${photos.registered} of ${photos.found}`, 'photos placed'),
    figureOf(`${formatted(seconds + saved, 1)} s`, time || 'in all'),
    figureOf(`${formatted(Math.max(peak_memory_mib, ...stages.map(memoryOf)))} MiB`, 'of memory at most'),
  );
}

/**
 * @param {RunReport} report
 * @param {HTMLElement | null} preview
 * @param {Lead} lead
 * @param {ArrayBuffer} [points] Those of the preview.
 * @returns {HTMLElement}
 */
function summaryOf(report, preview, lead, points) {
  /** @type {(className: string, texts: string[], stages?: string[]) => HTMLElement[]} */
  const notes = (className, texts, stages = []) =>
    texts.map((text, i) =>
      make('p', { className: `note ${className}` }, ...remarkOf(text, stages[i] ?? '', report, lead)),
    );
  return make(
    'article',
    {},
    make('h1', {}, report.error ? 'The run failed' : 'Reconstruction', make('small', {}, report.input)),
    ...notes('error', report.error ? [report.error] : []),
    ...notes(`verdict ${report.verdict}`, report.verdict ? [VERDICTS[report.verdict]] : []),
    ...notes('doubtful', report.doubts ?? [], report.stages_of?.doubts),
    figuresOf(report),
    ...notes('advice', report.advice, report.stages_of?.advice),
    ...notes('warning', report.warnings, report.stages_of?.warnings),
    ...(preview ? [preview] : []),
    ...surveyOf(report, points),
    make('h2', {}, 'Stages'),
    stageTable(report, lead),
    make('h2', {}, 'Photos'),
    photoTable(report, lead),
    ...lensSection(report),
  );
}
