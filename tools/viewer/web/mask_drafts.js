// What was drawn and not yet saved, for each photo. It outlasts a change of photo or step, a new run and a reload.

/** @typedef {{ keeps: boolean, radius: number, points: Place[] }} Stroke */
/** @typedef {{ box: number[] | null, strokes: Stroke[] }} Marks In shares of the width of the photo as it is stored. */
/** @typedef {Stroke | { box: number[] }} Mark */

class MaskDrafts {
  constructor() {
    /** @type {Map<string, Mark[]>} By the photo's name, in the order of drawing. */
    this.drawn = new Map();
    try {
      this.drawn = new Map(JSON.parse(sessionStorage.getItem('drafts') ?? '[]'));
    } catch {
      // The browser allows no storage.
    }
    addEventListener('beforeunload', (event) => this.drawn.size > 0 && event.preventDefault());
  }

  /** @type {(name: string) => Mark[]} */
  of = (name) => this.drawn.get(name) ?? [];

  /**
   * @param {string} name
   * @param {Mark[]} drawn
   */
  set(name, drawn) {
    if (drawn.length > 0) this.drawn.set(name, drawn);
    else this.drawn.delete(name);
    try {
      sessionStorage.setItem('drafts', JSON.stringify([...this.drawn]));
    } catch {
      // They still last as long as the page, and leaving that asks first.
    }
  }
}

const maskDrafts = new MaskDrafts();

/**
 * @param {Mark[]} drawn
 * @returns {Marks} A box replaces an earlier one.
 */
function marksOf(drawn) {
  const boxes = drawn.flatMap((mark) => ('box' in mark ? [mark.box] : []));
  return { box: boxes.at(-1) ?? null, strokes: drawn.flatMap((mark) => ('box' in mark ? [] : [mark])) };
}
