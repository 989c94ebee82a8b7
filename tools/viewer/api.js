/** @typedef {{ scale: number, masked: boolean[] }} Edits */

/**
 * What a step is given.
 * @typedef {object} Desk
 * @property {RunReport} report
 * @property {Edits} edits
 * @property {number} photo The chosen one, which all steps share.
 * @property {(...controls: HTMLElement[]) => void} setControls
 * @property {(text: string) => void} say
 * @property {(work: () => Promise<() => void>) => void} load Shows that work is under way, then calls what it gives,
 *   unless later work has begun.
 * @property {HTMLElement} stage
 */

/**
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<Response>}
 */
async function ask(route, body) {
  const response = await fetch(`/api/${route}`, body && { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<ImageBitmap | null>}
 */
async function askPicture(route, body) {
  const response = await ask(route, body);
  return response.status === 204 ? null : createImageBitmap(await response.blob());
}

/**
 * Buttons of which one is pressed, at first the first.
 * @param {string[]} labels
 * @param {(label: string) => void} choose
 * @returns {HTMLElement}
 */
function choiceOf(labels, choose) {
  const buttons = labels.map((label, i) => make('button', { ariaPressed: String(i === 0) }, label));
  for (const [i, button] of buttons.entries()) {
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      choose(labels[i]);
    };
  }
  return make('div', { className: 'group' }, ...buttons);
}

/**
 * A list with buttons for the item before and the one after.
 * @param {string} name
 * @param {string[]} labels
 * @param {number} index
 * @param {(index: number) => void} choose
 * @returns {{ element: HTMLElement, select: (index: number) => void }}
 */
function listOf(name, labels, index, choose) {
  const list = make('select', { ariaLabel: name });
  for (const label of labels) list.append(make('option', {}, label));
  list.selectedIndex = index;
  /** @type {(next: number) => void} */
  const select = (next) => choose((list.selectedIndex = (next + labels.length) % labels.length));
  list.onchange = () => select(list.selectedIndex);
  /** @type {(label: string, step: number) => HTMLElement} */
  const stepper = (label, step) =>
    make(
      'button',
      { ariaLabel: step < 0 ? 'Previous' : 'Next', onclick: () => select(list.selectedIndex + step) },
      label,
    );
  return { element: make('div', { className: 'group' }, stepper('‹', -1), list, stepper('›', 1)), select };
}

/**
 * @param {Desk} desk
 * @param {() => void} changed
 * @returns {HTMLElement}
 */
function photoList(desk, changed) {
  const names = desk.report.photos.usable.map(({ file }) => file);
  return listOf('Photo', names, desk.photo, (photo) => {
    desk.photo = photo;
    changed();
  }).element;
}

/** A picture that can be drawn over. */
class Easel {
  /** @param {ImageBitmap} picture */
  constructor(picture) {
    this.picture = picture;
    this.canvas = make('canvas', { width: picture.width, height: picture.height });
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    this.pen.lineCap = this.pen.lineJoin = 'round';
    this.clear();
  }

  clear() {
    this.pen.drawImage(this.picture, 0, 0);
  }

  /**
   * @param {MouseEvent} event
   * @returns {Place} In the picture's pixels.
   */
  placeOf({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [((clientX - left) / width) * this.canvas.width, ((clientY - top) / height) * this.canvas.height];
  }

  /**
   * @param {Place[]} places
   * @param {string} colour
   * @param {number} width
   */
  stroke(places, colour, width) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width }).beginPath();
    for (const [x, y] of places) this.pen.lineTo(x, y);
    if (places.length === 1) this.pen.lineTo(places[0][0] + 0.01, places[0][1]);
    this.pen.stroke();
  }
}
