// What was drawn and not yet saved, for each photo.

/** @typedef {{ keeps: boolean, radius: number, points: Place[] }} Stroke */
/** @typedef {{ box: number[] | null, strokes: Stroke[] }} Marks In shares of the width of the photo as it is stored. */
/** @typedef {Stroke | { box: number[] }} Mark */

const maskDrafts = {
  /** @type {DraftStore<Mark[]>} By the photo's name, in the order of drawing. */
  store: new DraftStore('drafts').guarded(),

  /** @type {(name: string) => Mark[]} */
  of: (name) => maskDrafts.store.values.get(name) ?? [],

  /** @type {(name: string, drawn: Mark[]) => void} */
  set: (name, drawn) => maskDrafts.store.set(name, drawn.length > 0 ? drawn : undefined),
};

/**
 * @param {Mark[]} drawn
 * @returns {Marks} A box replaces an earlier one.
 */
function marksOf(drawn) {
  const boxes = drawn.flatMap((mark) => ('box' in mark ? [mark.box] : []));
  return { box: boxes.at(-1) ?? null, strokes: drawn.flatMap((mark) => ('box' in mark ? [] : [mark])) };
}
