// The survey page of the report: figures, maps, and the errors at cameras and control points.

/** For 1 to 5 or more photos. Depth takes three. */
const OVERLAP_COLOURS = ['#d7301f', '#fc8d59', '#fee08b', '#91cf60', '#1a9850'];
const MAP_PIXELS_PER_CELL = 8;

/** A canvas that shows the extent of the overlap map with a margin, north up. */
class PlanView {
  /**
   * @param {Survey} survey
   * @param {string} label
   */
  constructor({ overlap }, label) {
    const margin = 8;
    this.overlap = overlap;
    this.perMetre = MAP_PIXELS_PER_CELL / overlap.cell_metres;
    this.west = overlap.west - margin * overlap.cell_metres;
    this.north = overlap.south + (overlap.rows.length + margin) * overlap.cell_metres;
    const [width, height] = [overlap.rows[0].length, overlap.rows.length].map(
      (cells) => (cells + 2 * margin) * MAP_PIXELS_PER_CELL,
    );
    this.canvas = make('canvas', { width, height, role: 'img', ariaLabel: label });
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    this.pen.font = '18px sans-serif';
    this.fillSquare([this.west, this.north], 2 * (width + height), '#fff');
    this.element = make('figure', {}, this.canvas, make('figcaption', {}, label));
  }

  /** @type {(place: (number | null)[]) => Place} */
  pixelOf = ([x, y]) => [(Number(x) - this.west) * this.perMetre, (this.north - Number(y)) * this.perMetre];

  /**
   * @param {(number | null)[]} place
   * @param {number} side In pixels.
   * @param {string} colour
   */
  fillSquare(place, side, colour) {
    const [x, y] = this.pixelOf(place);
    this.pen.fillStyle = colour;
    this.pen.fillRect(x - side / 2, y - side / 2, side, side);
  }

  drawOverlap() {
    const { west, south, cell_metres: cell, rows } = this.overlap;
    rows.forEach((row, y) =>
      [...row].map(Number).forEach((photos, x) => {
        const place = [west + (x + 0.5) * cell, south + (rows.length - y - 0.5) * cell];
        if (photos > 0) this.fillSquare(place, MAP_PIXELS_PER_CELL, OVERLAP_COLOURS[Math.min(photos, 5) - 1]);
      }),
    );
  }

  /**
   * @param {ArrayBuffer} rows Of 16 bytes, as the preview has them.
   * @param {Triple} origin
   */
  drawPoints(rows, origin) {
    const [floats, bytes] = [new Float32Array(rows), new Uint8Array(rows)];
    const order = Array.from({ length: floats.length / 4 }, (_, i) => i);
    const side = Math.max(2, 1.5 * Math.sqrt((this.canvas.width * this.canvas.height) / order.length));
    for (const i of order.sort((a, b) => floats[4 * a + 2] - floats[4 * b + 2])) {
      const place = [floats[4 * i] + origin[0], floats[4 * i + 1] + origin[1]];
      this.fillSquare(place, Math.min(side, 6), `rgb(${bytes.subarray(16 * i + 12, 16 * i + 15).join()})`);
    }
  }

  /**
   * @param {SurveyedPlace[]} places
   * @param {number} enlargement Of their errors.
   */
  drawPlaces(places, enlargement) {
    for (const { name, position, error_metres: error } of places) {
      this.fillSquare(position, 10, '#fff');
      this.fillSquare(position, 6, '#000');
      const [x, y] = this.pixelOf(position);
      if (name) {
        this.pen.fillStyle = '#fff';
        this.pen.fillRect(x + 6, y - 22, this.pen.measureText(name).width + 4, 20);
        this.pen.fillStyle = '#000';
        this.pen.fillText(name, x + 8, y - 6);
      }
      if (!error) continue;
      this.pen.beginPath();
      this.pen.moveTo(x, y);
      this.pen.lineTo(...this.pixelOf([0, 1].map((k) => Number(position[k]) + enlargement * Number(error[k]))));
      this.pen.stroke();
    }
  }
}

/**
 * @param {string} id
 * @param {string} heading
 * @param {SurveyedPlace[]} rows
 * @returns {HTMLElement}
 */
function errorTable(id, heading, rows) {
  /** @type {Column<SurveyedPlace>[]} */
  const columns = [{ heading, value: ({ name, file }) => name ?? file }];
  if (rows.some(({ role }) => role)) columns.push({ heading: 'Role', value: ({ role }) => role });
  for (const [axis, label] of ['East', 'North', 'Up'].entries()) {
    /** @type {(row: SurveyedPlace) => number | undefined} */
    const errorOf = (row) => row.error_metres?.[axis] ?? undefined;
    columns.push({ heading: `${label}, m`, value: errorOf, show: (row) => formatted(errorOf(row), 3), isNumber: true });
  }
  return tableOf(id, columns, rows);
}

/**
 * @param {RunReport} report
 * @param {ArrayBuffer} [points] The preview's, for a map of the site.
 * @returns {HTMLElement[]} None unless GPS or control points have placed the model.
 */
function surveyOf({ survey, control, crs, frame }, points) {
  if (!survey || !frame) return [];
  const pointRows = control?.points ?? [];
  const fixes = survey.cameras.filter((camera) => camera.error_metres);
  // The usual residual is drawn about three cells long.
  const usual = Math.hypot(...(survey.camera_rms_metres ?? [1, 1]).slice(0, 2).map(Number));
  const enlargement = Math.max(1, Number(((3 * survey.overlap.cell_metres) / Math.max(usual, 1e-3)).toPrecision(1)));
  const residuals = fixes.length > 0 ? ` Lines are their offsets from GPS, times ${formatted(enlargement)}.` : '';
  const overlap = new PlanView(
    survey,
    `Overlap, from red for one photo to dark green for five or more. Squares are cameras.${residuals}`,
  );
  overlap.drawOverlap();
  overlap.drawPlaces(survey.cameras, enlargement);
  const site = new PlanView(survey, 'The model’s points from above, with any control and check points. North is up.');
  if (points) site.drawPoints(points, frame.local_origin);
  site.drawPlaces(pointRows, 0);

  /** @type {[string, Errors | undefined][]} */
  const means = [
    ['Control points', control?.control_rms_metres],
    ['Check points', control?.check_rms_metres],
    ['Cameras, from GPS', survey.camera_rms_metres],
  ];
  const meanRows = means.flatMap(([name, errors]) => (errors ? [{ name, position: [], error_metres: errors }] : []));
  const section = make(
    'section',
    { className: 'survey' },
    make('h2', {}, crs ? `Survey in ${crs}` : 'Survey'),
    make(
      'div',
      { className: 'figures' },
      figureOf(`${formatted(100 * survey.ground_resolution_metres, 2)} cm`, 'a pixel on the ground'),
      figureOf(`${formatted(survey.area_square_metres)} m²`, 'of ground with points'),
    ),
    make('div', { className: 'maps' }, ...(points || pointRows.length > 0 ? [site.element] : []), overlap.element),
    errorTable('survey-rms', 'RMS error of', meanRows),
    ...(pointRows.length > 0 ? [errorTable('control', 'Point', pointRows)] : []),
    ...(fixes.length > 0 ? [errorTable('fixes', 'Camera, from GPS', fixes)] : []),
  );
  return [section];
}
