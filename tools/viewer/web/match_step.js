// The pairs of photos that overlap, their matches, and epipolar lines.

/**
 * The pair in the address; if that names one photo only, its strongest.
 * @param {Desk} desk
 * @param {Pair[]} pairs
 * @returns {Pair | undefined}
 */
function chosenPair({ photo, address, folder }, pairs) {
  const own = pairs.filter(({ first, second }) => first === photo || second === photo);
  const other = folder.names.indexOf(address.now.other ?? '');
  if (other >= 0) return own.find(({ first, second }) => first + second - photo === other);
  return own.sort((a, b) => matchesOf(b) - matchesOf(a))[0];
}

/**
 * @param {Desk} desk
 * @param {Easel} easel
 * @param {Pair} pair
 * @param {number} number
 * @returns {(place: Place) => void}
 */
function epipolarLineDrawer(desk, easel, pair, number) {
  let latest = 0;
  const promise = pair.hasCameras
    ? 'By the cameras, that point must lie on this line in the other photo.'
    : 'These photos lack cameras, so this line rests on their matches alone, and may be far off away from those.';
  return (place) =>
    desk.act('No epipolar line', async () => {
      const own = ++latest;
      const [x, y] = place.map(Math.round);
      if (x < 0 || y < 0 || x > easel.canvas.width || y > easel.canvas.height) return;
      /** @type {Place[]} */
      const line = await askJson(`pair/${number}/line/${x}/${y}?upright`);
      if (own !== latest || !easel.element.isConnected) return;
      visit.amend({ click: { of: easel.zoom.of, place } });
      const width = easel.canvas.width / 320 / Math.sqrt(easel.zoom.factor);
      easel.clear();
      easel.stroke([[x, y]], '#ff4d6d', 4 * width);
      easel.stroke(line, '#ff4d6d', width);
      desk.say(line.length > 0 ? promise : 'Its line misses the other photo.');
    });
}

/**
 * @param {Desk} desk
 * @param {Pair} pair
 * @param {Pair[]} stored In the server's order.
 * @returns {Promise<[Easel, string]>} With a caption.
 */
async function matchesPicture(desk, pair, stored) {
  const { names } = desk.folder;
  const number = stored.indexOf(pair);
  const title = `${names[pair.first]} and ${names[pair.second]}`;
  const response = await ask(`pair/${number}?upright`);
  const [verified, inBand, rejected] = JSON.parse(response.headers.get('X-Matches') ?? '').map(
    (/** @type {number} */ count) => formatted(count),
  );
  const easel = new Easel(await createImageBitmap(await response.blob()), `Matches of ${title}`, zoomOf(title));
  easel.onClick = epipolarLineDrawer(desk, easel, pair, number);
  const own = stored.filter(({ first, second }) => first === desk.photo || second === desk.photo);
  const total = own.reduce((sum, each) => sum + matchesOf(each), 0);
  const judged = pair.hasCameras ? `${rejected} that the cameras reject in red` : 'no cameras to check them by';
  return [
    easel,
    `${title} have ${formatted(matchesOf(pair))} matches: ${verified} verified in blue, ${inBand} found along epipolar ` +
      `lines in yellow, and ${judged}. ${names[desk.photo]} has ${formatted(total)} in all its pairs. ` +
      'Click a photo for an epipolar line.',
  ];
}

/**
 * @param {Desk} desk
 * @returns {Promise<[Easel | HTMLElement, string]>} With a caption.
 */
async function missingPairPicture({ photo, address, folder: { names } }) {
  const other = names.indexOf(address.now.other ?? '');
  if (other < 0) return [make('div', { className: 'instead' }, `${names[photo]} matches no photo.`), ''];
  const title = `${names[photo]} and ${names[other]}`;
  return [new Easel(await askPhoto(`photos/${photo}/${other}`), title, zoomOf(title)), `${title} have no matches.`];
}

/**
 * @param {Desk} desk
 * @param {Pair[]} stored In the server's order.
 */
function showPairs(desk, stored) {
  const { names, shortNames } = desk.folder;
  /** @type {(pair: Pair) => number[]} */
  const photosOf = ({ first, second }) => [first, second].sort((a, b) => compareNames(names[a], names[b]));
  /** @type {(pair: Pair) => string} */
  const titleOf = (pair) =>
    photosOf(pair)
      .map((photo) => shortNames[photo])
      .join(' – ');
  /** @type {(pair: Pair) => Address} */
  const addressOf = (pair) => ({ photo: names[photosOf(pair)[0]], other: names[photosOf(pair)[1]] });
  /** @type {Column<Pair>[]} */
  const columns = [
    {
      heading: 'Pair',
      value: titleOf,
      show: (pair) => desk.linkTo(titleOf(pair), desk.stepNamed('Matches'), addressOf(pair)),
    },
    { heading: 'Matches', value: matchesOf, show: (pair) => formatted(matchesOf(pair)), isNumber: true, weak: 'low' },
  ];
  const pairs = sortedBy(stored, columns[0], 1);
  const labels = pairs.map((pair) => `${titleOf(pair)} (${formatted(matchesOf(pair))})`);
  const { element, list } = listOf('Pair', labels, (i) => desk.address.go(addressOf(pairs[i])));
  const graph = matchGraph(desk.folder, pairs, (pair) => desk.address.go(addressOf(pair)));
  const side = make('div', { className: 'side', id: 'side' }, graph.element, tableOf('pairs', columns, pairs));
  const slot = make('div', {});
  const page = make('div', { className: 'split' }, slot, side);
  /** @type {(content: HTMLElement, caption: string) => void} */
  const show = (content, caption) => {
    // The table keeps its focus and its scroll only if it stays in the page.
    if (!page.isConnected) desk.stage.replaceChildren(page);
    slot.replaceChildren(content);
    desk.say(caption);
  };
  desk.controls.append(element);
  desk.on('move', () =>
    desk.load(async () => {
      const pair = chosenPair(desk, pairs);
      list.selectedIndex = pair ? pairs.indexOf(pair) : -1;
      graph.show(pair);
      const [content, caption] = await (pair ? matchesPicture(desk, pair, stored) : missingPairPicture(desk));
      return () => {
        show(content instanceof Easel ? content.element : content, caption);
        const { click } = visit.memory;
        if (content instanceof Easel && click?.of === content.zoom.of) content.onClick?.(click.place);
      };
    }),
  );
}

/** @param {Desk} desk */
function matchStep(desk) {
  desk.load(async () => {
    const pairs = await askJson('pairs');
    return () => showPairs(desk, pairs);
  });
}
