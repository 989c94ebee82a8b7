// The survey page of the report: figures, maps, and the errors at cameras and control points.

/** For 1 to 5 or more photos. Depth takes three. */
const OVERLAP_COLOURS = ['#d7301f', '#fc8d59', '#fee08b', '#91cf60', '#1a9850'];
/** From low to high. */
const HEIGHT_COLOURS = [
  [68, 110, 180],
  [80, 170, 150],
  [170, 205, 110],
  [235, 200, 110],
  [205, 125, 90],
];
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
   * @returns {SiteRaster}
   */
  rasterOf(rows, origin) {
    const { width, height } = this.canvas;
    /** @type {(x: number, y: number) => Place} */
    const shareOf = (x, y) => {
      const [across, down] = this.pixelOf([x + origin[0], y + origin[1]]);
      return [across / width, down / height];
    };
    return new SiteRaster(rows, shareOf, [width / this.perMetre, height / this.perMetre]);
  }

  /** @param {HTMLCanvasElement} picture */
  draw(picture) {
    this.pen.drawImage(picture, 0, 0, this.canvas.width, this.canvas.height);
  }

  /** @param {[string, string][]} entries Each a colour and its meaning. */
  addKey(entries) {
    const items = entries.map(([colour, text]) => {
      const swatch = make('i', {});
      swatch.style.background = colour;
      return make('span', {}, swatch, text);
    });
    this.element.append(make('div', { className: 'key' }, ...items));
  }

  drawScaleBar() {
    const metres = Number((this.canvas.width / this.perMetre / 5).toPrecision(1));
    this.pen.fillStyle = '#000';
    this.pen.fillRect(12, this.canvas.height - 14, metres * this.perMetre, 3);
    this.pen.fillText(`${metres} m`, 12, this.canvas.height - 20);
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
 * @param {Survey} survey
 * @param {ArrayBuffer} points
 * @param {Triple} origin
 * @returns {PlanView[]} The orthophoto and the shaded surface model.
 */
function siteMapsOf(survey, points, origin) {
  const ortho = new PlanView(survey, 'Orthophoto, from a sample of the model’s points. North is up.');
  const relief = new PlanView(survey, 'Shaded surface model, from the same points. Heights are above its low ground.');
  const raster = ortho.rasterOf(points, origin);
  const [low, high] = raster.range();
  const last = HEIGHT_COLOURS.length - 1;
  ortho.draw(raster.picture((cell) => cell));
  relief.draw(
    raster.picture((cell, at) => {
      const place = last * Math.min(Math.max((cell[3] - low) / (high - low) || 0, 0), 0.999);
      const [below, above] = HEIGHT_COLOURS.slice(Math.floor(place));
      return below.map((value, k) => (value + (above[k] - value) * (place % 1)) * raster.shadeAt(at));
    }),
  );
  relief.addKey(
    HEIGHT_COLOURS.map((colour, i) => [`rgb(${colour.join()})`, `${formatted(((high - low) * i) / last, 1)} m`]),
  );
  return [ortho, relief];
}

/**
 * @param {string} label
 * @param {SurveyedPlace[]} rows
 * @param {(errors: number[]) => number} sum
 * @param {number} labelWidth In columns.
 * @returns {HTMLElement}
 */
function totalsRow(label, rows, sum, labelWidth) {
  const cells = [0, 1, 2].map((axis) => {
    const errors = rows.flatMap(({ error_metres: error }) => error?.[axis] ?? []);
    return make('td', { className: 'number' }, errors.length > 0 ? formatted(sum(errors), 3) : '');
  });
  return make('tr', {}, make('th', { scope: 'row', colSpan: labelWidth }, label), ...cells);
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
  const sheet = tableOf(id, columns, rows);
  const totals = [...new Set(rows.map(({ role }) => role))].flatMap((kind) => {
    const own = rows.filter(({ role }) => role === kind);
    const of = `${own.length}${kind ? ` ${kind} ${own.length > 1 ? 'points' : 'point'}` : ''}`;
    return [
      totalsRow(
        `RMS of ${of}`,
        own,
        (errors) => Math.sqrt(errors.reduce((sum, e) => sum + e * e, 0) / errors.length),
        columns.length - 3,
      ),
      totalsRow(
        'Largest',
        own,
        (errors) => errors.reduce((worst, e) => Math.max(worst, Math.abs(e)), 0),
        columns.length - 3,
      ),
    ];
  });
  sheet.querySelector('table')?.append(make('tfoot', {}, ...totals));
  return sheet;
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
  const overlap = new PlanView(survey, `The photos that see each place. Squares are cameras.${residuals}`);
  overlap.drawOverlap();
  overlap.drawPlaces(survey.cameras, enlargement);
  overlap.addKey(OVERLAP_COLOURS.map((colour, i) => [colour, i < 4 ? `${i + 1}` : '5 or more']));
  const maps = points ? siteMapsOf(survey, points, frame.local_origin) : [];
  for (const map of maps) map.drawPlaces(pointRows, 0);
  maps.push(overlap);
  for (const map of maps) map.drawScaleBar();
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
    make('div', { className: 'maps' }, ...maps.map(({ element }) => element)),
    ...(pointRows.length > 0 ? [errorTable('control', 'Point', pointRows)] : []),
    ...(fixes.length > 0 ? [errorTable('fixes', 'Camera, from GPS', fixes)] : []),
  );
  return [section];
}
