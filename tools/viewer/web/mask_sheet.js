// One photo, what is drawn on it, and the cut that follows.

/** @typedef {{ mask: ImageBitmap | null, source: string, tag: string }} PresentMask What the next run would take. */
/** @typedef {{ tool: string, radius: number }} Brush */

/** @type {Record<string, string>} */
const MASK_SOURCES = {
  saved: 'This is the saved mask.',
  input: 'This mask came with the photos.',
  subject: 'A run found this mask.',
};

/**
 * @param {number} photo
 * @returns {Promise<PresentMask>}
 */
async function askPresentMask(photo) {
  const response = await ask(`mask/${photo}`);
  const [source, tag] = ['X-Mask-Source', 'X-Mask-Tag'].map((name) => response.headers.get(name) ?? '');
  return { mask: await pictureIn(response), source, tag };
}

/**
 * @param {ImageBitmap} mask
 * @returns {HTMLCanvasElement} Violet where the mask leaves the photo out, and elsewhere black.
 */
function washOver(mask) {
  const canvas = make('canvas', { width: mask.width, height: mask.height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.drawImage(mask, 0, 0);
  for (const [globalCompositeOperation, fillStyle] of [
    ['difference', '#fff'],
    ['multiply', '#381850'],
  ])
    Object.assign(pen, { globalCompositeOperation, fillStyle }).fillRect(0, 0, mask.width, mask.height);
  return canvas;
}

class MaskSheet {
  /**
   * @param {Desk} desk
   * @param {number} photo
   * @param {Easel} easel
   * @param {PresentMask} present
   * @param {() => void} changed Called when the draft does.
   */
  constructor(desk, photo, easel, present, changed) {
    this.desk = desk;
    this.photo = photo;
    this.name = desk.folder.names[photo];
    this.easel = easel;
    this.present = present;
    this.changed = changed;
    this.mask = present.mask;
    this.latestCut = 0;
    /** @type {Promise<unknown>} One cut at a time, so that the server can build on the last. */
    this.queue = Promise.resolve();
  }

  get drawn() {
    return maskDrafts.of(this.name);
  }

  /** All that the server needs to make this mask. */
  get drawing() {
    return { ...marksOf(this.drawn), start: this.present.tag };
  }

  /**
   * @param {Place} start
   * @param {Brush} brush
   * @returns {Gesture}
   */
  begin(start, { tool, radius }) {
    const { canvas, zoom } = this.easel;
    /** @type {Place[]} */
    const points = [];
    /** @type {() => Mark} */
    const mark = () => {
      if (tool !== 'Box') return { keeps: tool === 'Keep', radius: radius / zoom.factor, points };
      const [[x0, y0], [x1, y1]] = [points[0], points[points.length - 1]];
      return { box: [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)] };
    };
    /** @type {Gesture} */
    const gesture = {
      extend: ([x, y]) => {
        points.push([x / canvas.width, y / canvas.width]);
        this.paint([...this.drawn, mark()]);
      },
      end: (isKept) => {
        const made = mark();
        const isClick = 'box' in made && Math.min(made.box[2] - made.box[0], made.box[3] - made.box[1]) < 0.01;
        if (isKept && !isClick) this.setDrawn([...this.drawn, made]);
        else this.paint();
      },
    };
    gesture.extend(start);
    return gesture;
  }

  /** @param {Mark[]} drawn */
  setDrawn(drawn) {
    maskDrafts.set(this.name, drawn);
    this.desk.tell('');
    this.changed();
    this.cut();
  }

  /** Shows the mask that follows from the present one and the draft. */
  cut() {
    const own = ++this.latestCut;
    /** @type {(mask: ImageBitmap | null) => void} */
    const show = (mask) => {
      if (own !== this.latestCut) return;
      this.mask = mask;
      this.paint();
    };
    this.describe();
    show(this.drawn.length > 0 ? this.mask : this.present.mask);
    if (this.drawn.length === 0) return;
    const { drawing } = this;
    const route = `mask/${this.photo}/cut`;
    const answer = this.queue.then(() => (own === this.latestCut ? askPicture(route, drawing) : null));
    this.queue = answer.catch(() => null);
    this.desk.act(`No mask could be cut for ${this.name}`, async () => {
      try {
        show(await answer);
      } catch (problem) {
        show(null);
        await this.reload();
        throw problem;
      }
      if (own !== this.latestCut) return;
      // Only sharper, so its failure leaves the right mask on show.
      askPicture(`${route}?full`, drawing).then(
        (sharp) => sharp && show(sharp),
        () => {},
      );
    });
  }

  /** Takes up the present mask, if it has changed. */
  async reload() {
    const present = await askPresentMask(this.photo).catch(() => this.present);
    if (present.tag === this.present.tag && present.source === this.present.source) return;
    this.present = present;
    this.cut();
  }

  describe() {
    const source = MASK_SOURCES[this.present.source];
    const advice = source
      ? `${source} Strokes touch it up, and a box starts a new one.`
      : 'Draw a box round the subject, or strokes on what to keep and to drop.';
    const text = this.drawn.length > 0 ? 'Not saved yet. Add strokes where it is wrong, and save.' : advice;
    if (this.easel.element.isConnected) this.desk.say(`${this.name}: ${text}`);
  }

  /** @param {Mark[]} drawn */
  paint(drawn = this.drawn) {
    const { pen, canvas } = this.easel;
    const { width, height } = canvas;
    const { box, strokes } = marksOf(drawn);
    this.easel.clear();
    if (this.mask) {
      Object.assign(pen, { globalCompositeOperation: 'multiply', globalAlpha: 0.75 });
      pen.drawImage(this.mask, 0, 0, width, height);
      // Dimming alone would not show on what is dark already.
      Object.assign(pen, { globalCompositeOperation: 'screen', globalAlpha: 1 });
      pen.drawImage(washOver(this.mask), 0, 0, width, height);
      Object.assign(pen, { globalCompositeOperation: 'source-over', globalAlpha: 1 });
    }
    for (const { keeps, radius, points } of strokes) {
      const places = points.map(([x, y]) => /** @type {Place} */ ([x * width, y * width]));
      this.easel.stroke(places, keeps ? '#5ac8fab0' : '#ff4d6db0', 2 * radius * width);
    }
    if (!box) return;
    const [left, top, right, bottom] = box.map((share) => share * width);
    Object.assign(pen, { strokeStyle: '#ffc83c', lineWidth: Math.max(width / 500, 1) });
    pen.strokeRect(left, top, right - left, bottom - top);
  }
}
