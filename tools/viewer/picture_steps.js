/** @typedef {{ first: number, second: number, verified: number, inBand: number }} Pair */

/**
 * A step of pictures of one photo.
 * @param {Record<string, [string, string]>} kinds By label: the route's name, and a caption.
 * @returns {(desk: Desk) => void}
 */
function pictureStep(kinds) {
  return (desk) => {
    const labels = Object.keys(kinds);
    let [label] = labels;
    const show = () =>
      desk.load(async () => {
        const picture = await askPicture(`picture/${kinds[label][0]}/${desk.photo}`);
        const content = picture ? new Easel(picture).canvas : 'This stage has nothing for this photo.';
        return () => {
          desk.stage.replaceChildren(make('div', { className: 'easel' }, content));
          desk.say(kinds[label][1]);
        };
      });
    const choice = choiceOf(labels, (chosen) => {
      label = chosen;
      show();
    });
    desk.setControls(photoList(desk, show), ...(labels.length > 1 ? [choice] : []));
    show();
  };
}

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
 * Photos round a circle. The first children are the pairs' lines.
 * @param {string[]} names
 * @param {Pair[]} pairs
 * @param {(pair: number) => void} choose
 * @returns {Element}
 */
function matchGraph(names, pairs, choose) {
  /** @type {(photo: number, radius: number) => Place} */
  const placeOf = (photo, radius) => {
    const angle = (2 * Math.PI * photo) / names.length;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  };
  const graph = makeSvg('svg', { class: 'graph', viewBox: '-120 -120 240 240' });
  const most = pairs.reduce((largest, pair) => Math.max(largest, pair.verified + pair.inBand), 1);
  for (const [index, { first, second, verified, inBand }] of pairs.entries()) {
    const [[x1, y1], [x2, y2]] = [placeOf(first, 100), placeOf(second, 100)];
    const strength = Math.sqrt((verified + inBand) / most);
    const style = { 'stroke-opacity': 0.15 + 0.7 * strength, 'stroke-width': 0.8 + 2 * strength };
    const title = makeSvg('title', {}, `${names[first]} and ${names[second]}: ${verified + inBand} matches`);
    graph
      .appendChild(makeSvg('line', { x1, y1, x2, y2, ...style }, title))
      .addEventListener('click', () => choose(index));
  }
  const linked = new Set(pairs.flatMap(({ first, second }) => [first, second]));
  for (const [photo, name] of names.entries()) {
    const [[cx, cy], [x, y]] = [placeOf(photo, 100), placeOf(photo, 112)];
    const r = Math.min(3.5, 250 / names.length);
    graph.append(makeSvg('circle', { cx, cy, r, class: linked.has(photo) ? '' : 'alone' }, makeSvg('title', {}, name)));
    if (photo % Math.ceil(names.length / 40) === 0) graph.append(makeSvg('text', { x, y }, String(photo + 1)));
  }
  return graph;
}

/**
 * @param {Desk} desk
 * @param {Pair[]} pairs
 */
function showPairs(desk, pairs) {
  const names = desk.report.photos.usable.map(({ file }) => file);
  const labels = pairs.map(({ first, second }) => `${names[first]} – ${names[second]}`);
  const list = listOf('Pair', labels, 0, (index) =>
    desk.load(async () => {
      const easel = new Easel(/** @type {ImageBitmap} */ (await askPicture(`pair/${index}`)));
      easel.canvas.className = 'drawable';
      easel.canvas.onclick = (event) => {
        const [x, y] = easel.placeOf(event).map((value) => Math.max(0, Math.round(value)));
        desk.load(async () => {
          /** @type {Place[]} */
          const line = await (await ask(`pair/${index}/line/${x}/${y}`)).json();
          return () => {
            easel.clear();
            easel.stroke([[x, y]], '#ff4d6d', 16);
            easel.stroke(line, '#ff4d6d', 4);
            desk.say(
              line.length > 0
                ? 'That point must lie on this line in the other photo.'
                : 'Its line misses the other photo.',
            );
          };
        });
      };
      return () => {
        for (const [i, line] of [...graph.querySelectorAll('line')].entries())
          line.classList.toggle('chosen', i === index);
        desk.stage.replaceChildren(make('div', { className: 'easel paired' }, graph, easel.canvas));
        const { verified, inBand } = pairs[index];
        desk.say(
          `${formatted(verified)} verified matches in blue, and ${formatted(inBand)} found along epipolar lines in yellow. ` +
            'Click a photo for an epipolar line, or the graph for another pair.',
        );
      };
    }),
  );
  const graph = matchGraph(names, pairs, list.select);
  desk.setControls(list.element);
  list.select(0);
}

/** @param {Desk} desk */
function matchStep(desk) {
  desk.load(async () => {
    const pairs = await (await ask('pairs')).json();
    return () => showPairs(desk, pairs);
  });
}
