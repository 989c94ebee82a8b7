/** @typedef {{ keeps: boolean, radius: number, points: Place[] }} Stroke */
/** @typedef {{ box: number[] | null, strokes: Stroke[] }} Marks In shares of the photo's width. */

/** One photo, what is drawn on it, and the cut that follows. */
class MaskSheet {
  /**
   * @param {Desk} desk
   * @param {ImageBitmap} photo
   * @param {ImageBitmap | null} saved
   * @param {{ tool: string, radius: number }} brush
   */
  constructor(desk, photo, saved, brush) {
    this.desk = desk;
    this.route = `mask/${desk.photo}`;
    this.easel = new Easel(photo);
    this.mask = saved;
    /** @type {Marks[]} Each after one more mark. */
    this.history = [{ box: null, strokes: [] }];
    /** @type {Promise<unknown>} The server must get the marks in order. */
    this.queue = Promise.resolve();
    this.easel.canvas.className = 'drawable';
    this.easel.canvas.onpointerdown = (event) => this.draw(event, brush);
    this.paint();
  }

  /** @returns {Marks} */
  get marks() {
    return this.history[this.history.length - 1];
  }

  /**
   * @param {PointerEvent} start
   * @param {{ tool: string, radius: number }} brush
   */
  draw(start, { tool, radius }) {
    const { canvas } = this.easel;
    const before = this.marks;
    /** @type {Place[]} */
    const points = [];
    this.history.push(before);
    canvas.setPointerCapture(start.pointerId);
    /** @type {(event: PointerEvent) => void} */
    const extend = (event) => {
      const [x, y] = this.easel.placeOf(event).map((value) => value / canvas.width);
      const [x0, y0] = points[0] ?? [x, y];
      points.push([x, y]);
      this.history[this.history.length - 1] =
        tool === 'Box'
          ? { ...before, box: [Math.min(x0, x), Math.min(y0, y), Math.max(x0, x), Math.max(y0, y)] }
          : { ...before, strokes: [...before.strokes, { keeps: tool === 'Keep', radius, points }] };
      this.paint();
    };
    canvas.onpointermove = extend;
    canvas.onlostpointercapture = () => {
      canvas.onpointermove = null;
      if (tool === 'Box' && points.length < 2) this.history.pop();
      this.cut();
    };
    extend(start);
  }

  undo() {
    if (this.history.length > 1) this.history.pop();
    this.cut();
  }

  cut() {
    const { marks } = this;
    const answer = this.queue.then(() => (this.history.length > 1 ? askPicture(`${this.route}/cut`, marks) : null));
    this.queue = answer.catch(() => null);
    this.desk.load(async () => {
      const mask = await answer;
      return () => {
        this.paint(mask);
        this.desk.say(mask ? 'Add strokes where it is wrong, and save.' : 'Nothing is drawn.');
        if (mask) this.sharpen(marks);
      };
    });
  }

  /** @param {Marks} marks */
  async sharpen(marks) {
    const mask = await askPicture(`${this.route}/full`).catch(() => null);
    if (mask && marks === this.marks) this.paint(mask);
  }

  /** @param {'save' | 'remove'} action */
  store(action) {
    if (action === 'save' && this.history.length === 1) return this.desk.say('Draw a box or a stroke first.');
    this.desk.load(async () => {
      await this.queue;
      this.desk.edits = await (await ask(`${this.route}/${action}`, {})).json();
      return () => {
        if (action === 'remove') this.history.length = 1;
        this.paint(action === 'save' ? this.mask : null);
        const count = this.desk.edits.masked.filter(Boolean).length;
        this.desk.say(
          `${action === 'save' ? 'Saved' : 'Removed'}. Run again to use the saved masks: there are ${count}.`,
        );
      };
    });
  }

  /** @param {ImageBitmap | null} mask */
  paint(mask = this.mask) {
    const { pen, canvas } = this.easel;
    const { width, height } = canvas;
    this.mask = mask;
    this.easel.clear();
    if (mask) {
      Object.assign(pen, { globalCompositeOperation: 'multiply', globalAlpha: 0.75 }).drawImage(
        mask,
        0,
        0,
        width,
        height,
      );
      Object.assign(pen, { globalCompositeOperation: 'source-over', globalAlpha: 1 });
    }
    for (const { keeps, radius, points } of this.marks.strokes) {
      const places = points.map(([x, y]) => /** @type {Place} */ ([x * width, y * width]));
      this.easel.stroke(places, keeps ? '#5ac8fab0' : '#ff4d6db0', 2 * radius * width);
    }
    if (!this.marks.box) return;
    const [left, top, right, bottom] = this.marks.box.map((share) => share * width);
    Object.assign(pen, { strokeStyle: '#ffc83c', lineWidth: width / 500 }).strokeRect(
      left,
      top,
      right - left,
      bottom - top,
    );
  }
}

/** @param {Desk} desk */
function maskStep(desk) {
  const brush = { tool: 'Box', radius: 0.008 };
  /** @type {MaskSheet | undefined} */
  let sheet;
  const open = () =>
    desk.load(async () => {
      sheet = undefined;
      const [photo, saved] = await Promise.all([askPicture(`photo/${desk.photo}`), askPicture(`mask/${desk.photo}`)]);
      return () => {
        sheet = new MaskSheet(desk, /** @type {ImageBitmap} */ (photo), saved, brush);
        desk.stage.replaceChildren(make('div', { className: 'easel' }, sheet.easel.canvas));
        desk.say(
          saved
            ? 'This is the saved mask. Drawing starts a new one.'
            : 'Draw a box round the subject, or strokes on what to keep and to drop.',
        );
      };
    });
  const size = make('input', { type: 'range', min: '2', max: '40', value: '8', ariaLabel: 'Brush size' });
  size.oninput = () => (brush.radius = size.valueAsNumber / 1000);
  desk.setControls(
    photoList(desk, open),
    choiceOf(['Box', 'Keep', 'Drop'], (tool) => (brush.tool = tool)),
    size,
    make(
      'div',
      { className: 'group last' },
      make('button', { onclick: () => sheet?.undo() }, 'Undo'),
      make('button', { onclick: () => sheet?.store('remove') }, 'Remove mask'),
      make('button', { onclick: () => sheet?.store('save') }, 'Save mask'),
    ),
  );
  open();
}
