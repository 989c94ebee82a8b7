// Photos' names: their order, their short forms, and where a text mentions them.

/** Puts image_2 before image_10. */
const compareNames = new Intl.Collator('en', { numeric: true }).compare;

/**
 * @param {string[]} names
 * @returns {number} How many characters they all begin with.
 */
function commonStartOf(names) {
  let length = names[0].length;
  for (const name of names) while (!name.startsWith(names[0].slice(0, length))) --length;
  return length;
}

/**
 * Names that fit a list. What tells them apart stays, and what they all share goes.
 * @param {string[]} names
 * @returns {string[]}
 */
function shortNames(names) {
  const [longest, context] = [28, 6];
  if (names.every((name) => name.length <= longest)) return names;
  const shared = Math.max(commonStartOf(names) - context, 0);
  const rests = names.map((name) => (shared > 1 ? `…${name.slice(shared)}` : name));
  const cut = rests.map((rest) =>
    rest.length <= longest ? rest : `${rest.slice(0, longest / 2)}…${rest.slice(1 - longest / 2)}`,
  );
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const name of cut) counts.set(name, (counts.get(name) ?? 0) + 1);
  return cut.map((name, i) => (counts.get(name) === 1 ? name : rests[i]));
}

/**
 * @param {string} text
 * @param {string[]} names
 * @returns {string[]} The text in pieces, of which every second is one of the names.
 */
function splitAtNames(text, names) {
  const mentioned = names.filter((name) => text.includes(name)).sort((a, b) => b.length - a.length);
  if (mentioned.length === 0) return [text];
  const escaped = mentioned.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  return text.split(new RegExp(`(?<![\\p{L}\\p{N}_./-])(${escaped.join('|')})(?![.]?[\\p{L}\\p{N}_])`, 'u'));
}
