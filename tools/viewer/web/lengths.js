// Lengths as people type them.

const METRES_IN = new Map([
  ['', 1],
  ['m', 1],
  ['km', 1000],
  ['cm', 0.01],
  ['mm', 0.001],
  ['in', 0.0254],
  ['ft', 0.3048],
]);

/** @type {(value: number) => string} To five digits. */
const rounded = (value) => String(Number(value.toPrecision(5)));

/**
 * Throws, with the remedy, unless the text has just one meaning.
 * @param {string} text A number with a decimal point or comma, and perhaps a unit.
 * @returns {number} In metres.
 */
function parseLength(text) {
  const [, number, unit] = text.toLowerCase().match(/^\s*((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*([a-z]*)\s*$/) ?? [];
  const metres = Number(number?.replace(',', '.')) * Number(METRES_IN.get(unit));
  if (!(metres > 0 && metres < Infinity)) {
    const units = [...METRES_IN.keys()].slice(1).join(', ');
    throw new Error(`"${text}" is not a length above 0. Write it like 1.5, 1,5 or 20 cm; the units are ${units}.`);
  }
  if (/^[1-9]\d{0,2},\d{3}$/.test(number)) {
    const [whole, decimal] = [number.replace(',', ''), number.replace(',', '.')];
    throw new Error(`${number} may mean ${whole} or ${decimal}. Type one of those.`);
  }
  return metres;
}
