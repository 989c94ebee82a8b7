// A picture that stands upright, zooms and moves, and can be drawn over: by mouse, touch or keyboard.

/** @typedef {NonNullable<Memory['zoom']>} Zoom From the fitted picture; the shift is in the screen's pixels. */
/** @typedef {{ extend: (place: Place) => void, end: (isKept: boolean) => void }} Gesture */

/** @type {(of: string) => Zoom} What the user last had of the pictures that go by this name. */
const zoomOf = (of) => (visit.memory.zoom?.of === of ? { ...visit.memory.zoom } : { of, factor: 1, shift: [0, 0] });

/** A pointer that travels fewer pixels has clicked, not dragged. */
const CLICK_TRAVEL = 5;

/** Places are in the picture's own pixels, however it is shown. */
class Easel {
  /**
   * @param {ImageBitmap} picture
   * @param {string} label
   * @param {Zoom} zoom
   * @param {number} quarterTurns
   */
  constructor(picture, label, zoom, quarterTurns = 0) {
    this.picture = picture;
    this.zoom = zoom;
    this.quarterTurns = quarterTurns;
    /** @type {((place: Place) => Gesture) | null} Draws; without it, dragging moves the picture. */
    this.tool = null;
    /** @type {((place: Place) => void) | null} */
    this.onClick = null;
    /** @type {(scale: number) => void} Called with the screen's pixels to one of the picture. */
    this.onArranged = () => {};
    /** @type {Place | null} To be brought to the middle, once the frame has a size. */
    this.wanted = null;
    /** @type {Gesture | null} */
    this.gesture = null;
    /** @type {Map<number, Place>} */
    this.pointers = new Map();
    this.travel = 0;
    /** @type {Place} Where the keyboard points, from the middle of the frame. */
    this.aim = [0, 0];
    this.matrix = new DOMMatrix();
    this.canvas = make('canvas', { width: picture.width, height: picture.height });
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    this.pen.lineCap = this.pen.lineJoin = 'round';
    this.crosshair = make('span', { className: 'crosshair' });
    const ariaLabel = `${label}. Plus and minus zoom, 0 fits, arrow keys move, and Enter clicks or draws.`;
    this.frame = make('div', { className: 'frame', tabIndex: 0, role: 'application', ariaLabel });
    this.frame.append(this.canvas, this.crosshair);
    const buttons = [
      make('button', { ariaLabel: 'Zoom out', title: 'Zoom out', onclick: () => this.zoomBy(1 / 1.5) }, '−'),
      make('button', { ariaLabel: 'Zoom in', title: 'Zoom in', onclick: () => this.zoomBy(1.5) }, '+'),
      make('button', { onclick: () => this.zoomBy(0) }, 'Fit'),
    ];
    this.element = make(
      'div',
      { className: 'easel' },
      this.frame,
      make('div', { className: 'group corner' }, ...buttons),
    );
    this.listen();
    this.clear();
  }

  listen() {
    const { frame } = this;
    new ResizeObserver(() => this.arrange()).observe(frame);
    frame.onpointerdown = (event) => this.press(event);
    frame.onpointermove = (event) => this.drag(event);
    frame.onpointerup = frame.onpointercancel = (event) => this.release(event);
    frame.oncontextmenu = (event) => event.preventDefault();
    frame.onkeydown = (event) => this.useKey(event);
    frame.onblur = () => this.endGesture(true);
    frame.onwheel = (event) => {
      event.preventDefault();
      this.zoomBy(2 ** (-event.deltaY / (event.deltaMode === event.DOM_DELTA_PIXEL ? 300 : 10)), this.spotOf(event));
    };
  }

  /** Keeps the picture within reach. */
  arrange() {
    const { clientWidth, clientHeight } = this.frame;
    const { width, height } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    const size = this.quarterTurns % 2 === 0 ? [width, height] : [height, width];
    const scale = this.zoom.factor * 0.96 * Math.min(clientWidth / size[0], clientHeight / size[1]);
    const fromMiddle = new DOMMatrix()
      .scale(scale)
      .rotate(90 * this.quarterTurns)
      .translate(-width / 2, -height / 2);
    if (this.wanted) {
      const { x, y } = fromMiddle.transformPoint({ x: this.wanted[0], y: this.wanted[1] });
      [this.zoom.shift, this.wanted] = [[-x, -y], null];
    }
    const [x, y] = this.zoom.shift.map((shift, axis) => {
      const slack = this.zoom.factor > 1 ? (scale * size[axis]) / 2 : 0;
      return Math.min(Math.max(shift, -slack), slack);
    });
    this.zoom.shift = [x, y];
    this.matrix = new DOMMatrix().translate(x, y).multiply(fromMiddle);
    this.canvas.style.transform = String(this.matrix);
    this.crosshair.style.translate = `${this.aim[0]}px ${this.aim[1]}px`;
    this.frame.classList.toggle('drawable', Boolean(this.tool ?? this.onClick));
    this.onArranged(scale);
  }

  /**
   * Brings a place to the middle, where the keyboard then points.
   * @param {Place} place
   * @param {number} factor
   */
  centreOn(place, factor) {
    [this.wanted, this.zoom.factor, this.aim] = [place, factor, [0, 0]];
    this.arrange();
  }

  /**
   * @param {number} factor
   * @param {Place} spot What stays where it is.
   */
  zoomBy(factor, spot = [0, 0]) {
    const { zoom } = this;
    const change = Math.min(Math.max(zoom.factor * factor, 1), 32) / zoom.factor;
    zoom.factor *= change;
    this.shiftBy([(zoom.shift[0] - spot[0]) * (change - 1), (zoom.shift[1] - spot[1]) * (change - 1)]);
  }

  /** @param {Place} step */
  shiftBy([x, y]) {
    this.zoom.shift = [this.zoom.shift[0] + x, this.zoom.shift[1] + y];
    this.arrange();
    visit.amend({ zoom: { ...this.zoom } });
  }

  /**
   * @param {MouseEvent} event
   * @returns {Place} In the screen's pixels, from the middle of the frame.
   */
  spotOf({ clientX, clientY }) {
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  /**
   * @param {Place} spot
   * @returns {Place}
   */
  placeAt([x, y]) {
    const place = this.matrix.inverse().transformPoint({ x, y });
    return [place.x, place.y];
  }

  /** @param {boolean} isKept */
  endGesture(isKept) {
    const { gesture } = this;
    this.gesture = null;
    gesture?.end(isKept);
  }

  /** @param {PointerEvent} event */
  press(event) {
    const spot = this.spotOf(event);
    this.frame.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, spot);
    // A second finger makes it a pinch, and takes back what the first has drawn.
    this.endGesture(false);
    const isMain = this.pointers.size === 1 && event.button === 0;
    this.travel = isMain ? 0 : Infinity;
    if (isMain && this.tool) this.gesture = this.tool(this.placeAt(spot));
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const [from, to] = [this.pointers.get(event.pointerId), this.spotOf(event)];
    if (!from) return;
    this.pointers.set(event.pointerId, to);
    /** @type {(a: Place, b: Place) => number} */
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    this.travel += apart(from, to);
    if (this.gesture) return this.gesture.extend(this.placeAt(to));
    const other = [...this.pointers.values()].find((spot) => spot !== to);
    if (other)
      this.zoomBy(apart(to, other) / (apart(from, other) || 1), [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
    this.shiftBy([(to[0] - from[0]) / this.pointers.size, (to[1] - from[1]) / this.pointers.size]);
  }

  /** @param {PointerEvent} event */
  release(event) {
    if (!this.pointers.delete(event.pointerId)) return;
    const isLifted = event.type === 'pointerup';
    if (isLifted && this.travel < CLICK_TRAVEL) this.onClick?.(this.placeAt(this.spotOf(event)));
    this.endGesture(isLifted);
  }

  /** @param {KeyboardEvent} event */
  useKey(event) {
    if (event.key === 'Escape') return this.endGesture(false);
    if (event.key === 'Enter') {
      if (this.gesture) return this.endGesture(true);
      this.gesture = this.tool?.(this.placeAt(this.aim)) ?? null;
      return this.onClick?.(this.placeAt(this.aim));
    }
    const key = viewKeyOf(event);
    if (!key) return;
    const [x, y] = key.step;
    if ((this.tool ?? this.onClick) && !event.shiftKey) {
      const [across, down] = [this.frame.clientWidth / 2, this.frame.clientHeight / 2];
      this.aim = [
        Math.min(Math.max(this.aim[0] + 12 * x, -across), across),
        Math.min(Math.max(this.aim[1] + 12 * y, -down), down),
      ];
    } else {
      this.shiftBy([-40 * x, -40 * y]);
    }
    this.zoomBy(key.resets ? 0 : key.zoom, this.aim);
    this.gesture?.extend(this.placeAt(this.aim));
  }

  clear() {
    this.pen.drawImage(this.picture, 0, 0);
  }

  /**
   * @param {Place[]} places
   * @param {string} colour
   * @param {number} width
   */
  stroke(places, colour, width) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width }).beginPath();
    for (const [x, y] of places) this.pen.lineTo(x, y);
    if (places.length > 0) this.pen.lineTo(places[places.length - 1][0] + 0.01, places[places.length - 1][1]);
    this.pen.stroke();
  }
}
