/**
 * Children that are strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], 'innerHTML' | 'outerHTML'>>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/**
 * @param {number | undefined} value
 * @param {number} decimals
 * @returns {string}
 */
function formatted(value, decimals = 0) {
  return value?.toLocaleString('en', { minimumFractionDigits: decimals, maximumFractionDigits: decimals }) ?? '';
}

/** @type {(value: string, label: string) => HTMLElement} A headline figure. */
const figureOf = (value, label) => make('div', {}, make('b', {}, value), label);

/** @type {Record<string, Place>} */
const ARROW_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const ZOOM_STEPS = { '+': 1.25, '=': 1.25, '-': 0.8 };

/**
 * What a key does to a picture or a 3-D view. The browser then does nothing with it.
 * @param {KeyboardEvent} event
 * @returns {{ step: Place, zoom: number, resets: boolean } | null} Null for any other key.
 */
function viewKeyOf(event) {
  const { key, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey || !(key in ARROW_STEPS || key in ZOOM_STEPS || key === '0')) return null;
  event.preventDefault();
  return { step: ARROW_STEPS[key] ?? [0, 0], zoom: ZOOM_STEPS[key] ?? 1, resets: key === '0' };
}
