// The photos round a circle in the order of their names, and a line for each pair.

/** @type {(pair: Pair) => number} */
const matchesOf = ({ verified, inBand }) => verified + inBand;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 * @returns {Element}
 */
function makeSvg(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * @param {string[]} names
 * @returns {string[]} The ends of their stems, where cameras put the number.
 */
function nodeLabels(names) {
  const longest = 10;
  const stems = names.map((name) => name.replace(/(\.[a-z]\w*)+$/i, ''));
  return stems.map((stem) => (stem.length > longest ? `…${stem.slice(1 - longest)}` : stem));
}

/**
 * @param {Folder} folder
 * @param {Pair[]} pairs
 * @param {(pair: Pair) => void} choose
 * @returns {{ element: Element, show: (pair?: Pair) => void }}
 */
function matchGraph({ names, order }, pairs, choose) {
  const ranks = new Map(order.map((photo, rank) => [photo, rank]));
  /** @type {(photo: number, radius: number) => Place} */
  const placeOf = (photo, radius) => {
    const angle = (2 * Math.PI * Number(ranks.get(photo))) / names.length;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  };
  const description = 'The graph of the pairs, which the table lists too';
  const graph = makeSvg('svg', {
    class: 'graph',
    viewBox: '-185 -185 370 370',
    role: 'img',
    'aria-label': description,
  });
  const maximum = pairs.reduce((largest, pair) => Math.max(largest, matchesOf(pair)), 1);
  const lines = pairs.map((pair) => {
    const [[x1, y1], [x2, y2]] = [placeOf(pair.first, 100), placeOf(pair.second, 100)];
    const strength = Math.sqrt(matchesOf(pair) / maximum);
    const style = { 'stroke-opacity': 0.15 + 0.7 * strength, 'stroke-width': 0.8 + 2 * strength };
    const title = makeSvg('title', {}, `${names[pair.first]} and ${names[pair.second]}: ${matchesOf(pair)} matches`);
    const line = graph.appendChild(makeSvg('line', { x1, y1, x2, y2, ...style }, title));
    line.addEventListener('click', () => choose(pair));
    return line;
  });
  const linked = new Set(pairs.flatMap(({ first, second }) => [first, second]));
  const labels = nodeLabels(names);
  for (const [rank, photo] of order.entries()) {
    const [cx, cy] = placeOf(photo, 100);
    const look = { r: Math.min(3.5, 250 / names.length), class: linked.has(photo) ? '' : 'alone' };
    graph.append(makeSvg('circle', { cx, cy, ...look }, makeSvg('title', {}, names[photo])));
    const step = Math.ceil(names.length / 40);
    if (rank % step !== 0 || rank + step > names.length) continue;
    // Along the radius, and never upside down.
    const side = cx >= 0 ? 1 : -1;
    const transform = `rotate(${(360 * rank) / names.length - 90 * side})`;
    graph.append(
      makeSvg('text', { x: 108 * side, transform, 'text-anchor': side > 0 ? 'start' : 'end' }, labels[photo]),
    );
  }
  return {
    element: graph,
    show: (pair) => lines.forEach((line, i) => line.classList.toggle('chosen', pairs[i] === pair)),
  };
}
