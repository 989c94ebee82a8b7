// Marking points in photos: control points, and the ends of scale bars.

const MARK_ZOOM = 4;

/**
 * @param {Easel} easel
 * @param {Place} pixel Of the photo, whose first has its centre at 0.
 * @param {string} name
 * @param {string} colour
 */
function drawMark(easel, [x, y], name, colour) {
  const size = easel.canvas.width / 90;
  // The cross is open in the middle, where the target must show.
  for (const [dx, dy] of Object.values(ARROW_STEPS)) {
    /** @type {(reach: number) => Place} */
    const at = (reach) => [x + 0.5 + reach * size * dx, y + 0.5 + reach * size * dy];
    easel.stroke([at(0.3), at(1)], colour, size / 8);
  }
  Object.assign(easel.pen, { fillStyle: colour, font: `${1.5 * size}px sans-serif` });
  easel.pen.fillText(name, x + size, y - size / 2);
}

class MarkStep {
  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    /** @type {Edits} */
    this.edits = { control: [], placement: null };
    /** @type {Sightings} */
    this.predicted = {};
    /** @type {{ easel: Easel, name: string } | null} */
    this.shown = null;
    this.panel = new MarkPanel(desk, (failure, patch, outcome) => this.store(failure, patch, outcome));
    this.name = make('input', { type: 'text', size: 10, autocomplete: 'off' });
    this.name.oninput = () => {
      desk.address.amend({ point: this.name.value.trim() });
      this.draw();
    };
    const next = make('button', { title: 'The N key does this too', onclick: () => this.stepOn() }, 'Next sighting');
    const remove = make('button', { onclick: () => this.setMark(null) }, 'Remove mark');
    const buttons = make('div', { className: 'group last' }, next, remove);
    desk.controls.append(photoList(desk).element, labelled('Point to mark', this.name), buttons);
    this.slot = make('div', {});
    this.page = make('div', { className: 'split' }, this.slot, this.panel.element);
    this.slot.onkeydown = ({ key, ctrlKey, metaKey, altKey }) => {
      if (key.toLowerCase() === 'n' && !ctrlKey && !metaKey && !altKey) this.stepOn();
    };
    desk.on('move', () => desk.load(() => this.open()));
  }

  get point() {
    return this.desk.address.now.point ?? this.edits.control[0] ?? 'A';
  }

  async read() {
    [this.edits, this.predicted] = await Promise.all([askJson('edits'), askJson('edits/predicted')]);
  }

  /** @returns {Promise<() => void>} */
  async open() {
    const { desk } = this;
    const { photo, folder } = desk;
    const name = folder.names[photo];
    const [picture] = await Promise.all([askPhoto(`photo/${photo}?full`), this.read()]);
    return () => {
      const { point } = this;
      const earlier = visit.memory.zoom;
      const easel = new Easel(picture, `Marks in ${name}`, zoomOf(`${point} in ${name}`), folder.quarterTurnsOf(photo));
      easel.onClick = ([x, y]) => {
        if (x >= 0 && y >= 0 && x <= picture.width && y <= picture.height) this.setMark([x - 0.5, y - 0.5]);
      };
      if (!this.page.isConnected) desk.stage.replaceChildren(this.page);
      const hadFocus = this.slot.contains(document.activeElement);
      this.slot.replaceChildren(easel.element);
      if (hadFocus) easel.frame.focus();
      const pixel = this.edits.marks?.[point]?.[name] ?? this.predicted[point]?.[name];
      if (pixel && earlier?.of !== easel.zoom.of)
        easel.centreOn([pixel[0] + 0.5, pixel[1] + 0.5], Math.max(earlier?.factor ?? 1, MARK_ZOOM));
      this.shown = { easel, name };
      this.name.value = point;
      this.draw();
      desk.say(
        'Click to mark the point, in red, and press N for the next photo that has it. Blue is where it is expected.',
      );
    };
  }

  draw() {
    if (!this.shown) return;
    const { easel, name } = this.shown;
    this.panel.show(this.edits, this.predicted, this.point);
    easel.clear();
    for (const point of this.panel.known) {
      const own = this.edits.marks?.[point]?.[name];
      const pixel = own ?? this.predicted[point]?.[name];
      if (pixel) drawMark(easel, pixel, point, own ? '#ff4d6d' : '#5ac8fa');
    }
  }

  /** To the next photo in whose frame the point is expected, or without a prediction, to the next of all. */
  stepOn() {
    const { photo, folder, address } = this.desk;
    const rank = folder.order.indexOf(photo);
    const later = [...folder.order.slice(rank + 1), ...folder.order.slice(0, rank)].map((each) => folder.names[each]);
    address.go({ photo: later.find((name) => this.predicted[this.point]?.[name]) ?? later[0] });
  }

  /**
   * @param {string} failure
   * @param {() => object} patch
   * @param {() => string} outcome
   */
  store(failure, patch, outcome) {
    this.desk.act(failure, async () => {
      await this.desk.folder.edit(patch());
      await this.read();
      this.draw();
      return outcome();
    });
  }

  /** @param {Place | null} pixel */
  setMark(pixel) {
    const { point, shown } = this;
    if (!shown) return;
    if (!point) return this.desk.complain('Name the point first.');
    const { name } = shown;
    const outcome = () => {
      if (!pixel && this.edits.marks?.[point]?.[name])
        return `The control file marks ${point} in ${name}. Click to correct that mark, or remove it from the file.`;
      const error = markErrorsOf(this.edits, this.predicted, point).get(name);
      const off = error === undefined ? '' : `, ${formatted(error, 1)} px from where its marks meet`;
      return `${pixel ? 'Marked' : 'Removed'} ${point} in ${name}${off}.`;
    };
    this.store('The mark was not saved', () => ({ marks: { [point]: { [name]: pixel } } }), outcome);
  }
}
