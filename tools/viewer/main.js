const RAMP = 'from dark blue to yellow';

/** @param {Desk} desk */
function summaryStep(desk) {
  /** @type {(stage: string) => boolean} */
  const reached = (stage) => desk.report.stages.some(({ name, key }) => name === stage && key);
  const preview = reached('sparse') ? make('div', { className: 'scene' }) : null;
  desk.stage.replaceChildren(summaryOf(desk.report, preview));
  desk.load(async () => {
    if (!preview) return () => {};
    const [{ view }, bytes] = await Promise.all([
      sceneOf(desk),
      askBytes(reached('vote') ? 'cloud/kept?few' : 'cloud/sparse'),
    ]);
    return () => {
      preview.replaceWith(view.element);
      view.show(view.pointsOf(bytes));
    };
  });
}

/** @type {{ title: string, stage?: string, open: (desk: Desk) => void }[]} */
const STEPS = [
  { title: 'Summary', open: summaryStep },
  {
    title: 'Keypoints',
    stage: 'features',
    open: pictureStep({ Keypoints: ['keypoints', 'Dark blobs are blue and light ones yellow, at their size.'] }),
  },
  { title: 'Matches', stage: 'match', open: matchStep },
  {
    title: 'Cameras',
    stage: 'sparse',
    open: sceneStep({
      Points: [
        cloudSource('sparse'),
        'The cameras and the sparse points. Drag to turn, right-drag to move, scroll to zoom.',
      ],
    }),
  },
  {
    title: 'Residuals',
    stage: 'sparse',
    open: pictureStep({
      Residuals: ['residuals', 'From each observation to its point, 40 times too long. Yellow is a pixel or more.'],
    }),
  },
  {
    title: 'Depth maps',
    stage: 'depth',
    open: pictureStep({
      Depth: ['depth', `Far to near, ${RAMP}. It is dimmed where the other maps disagree.`],
      Normals: ['normals', 'Red faces right, green up, and blue the camera.'],
      Confidence: ['confidence', `How well each patch matches the other photos, ${RAMP}.`],
      'Edges and weak texture': [
        'edges',
        'Canny edges are yellow. Weak texture is blue, and may be filled with a plane.',
      ],
    }),
  },
  {
    title: 'Fused cloud',
    stage: 'fuse',
    open: sceneStep({ Points: [cloudSource('fused'), 'What several depth maps agree on.'] }),
  },
  {
    title: 'Votes',
    stage: 'vote',
    open: sceneStep({
      Surface: [cloudSource('surface-saliency'), `Surface saliency, ${RAMP}.`],
      Curve: [cloudSource('curve-saliency'), `Curve saliency, ${RAMP}: creases.`],
      Junction: [cloudSource('junction-saliency'), `Junction saliency, ${RAMP}: corners and noise.`],
      Rejected: [rejectedSource, 'The red points got too few votes, and were dropped.'],
    }),
  },
  {
    title: 'Mesh',
    stage: 'mesh',
    open: sceneStep({
      'After the cut': [meshSource('after'), 'Lines of sight and a minimum cut have closed holes and removed debris.'],
      'Before the cut': [meshSource('before'), 'The surface that the votes give on their own.'],
    }),
  },
  {
    title: 'Model',
    stage: 'texture',
    open: sceneStep({ Model: [modelSource, 'The simplified mesh with the photos on it: model.glb.'] }),
  },
  { title: 'Masks', stage: 'ingest', open: maskStep },
];

async function startViewer() {
  const [nav, header, main, footer] = [
    make('nav', {}, make('strong', {}, 'resurface')),
    make('header', {}),
    make('main', {}),
    make('footer', { role: 'status' }),
  ];
  document.body.append(nav, header, main, footer);
  /** @type {(problem: unknown) => void} */
  const complain = (problem) =>
    footer.replaceChildren(
      make('span', { className: 'bad' }, problem instanceof Error ? problem.message : String(problem)),
    );
  let latest = 0;
  /** @type {Desk} */
  const desk = {
    report: await (await ask('report')).json(),
    edits: { scale: 1, masked: [] },
    photo: 0,
    stage: main,
    setControls: (...controls) => header.replaceChildren(...controls),
    say: (text) => footer.replaceChildren(text),
    load: async (work) => {
      const own = ++latest;
      main.ariaBusy = 'true';
      const finish = await work().catch((problem) => () => complain(problem));
      if (own !== latest) return;
      main.ariaBusy = 'false';
      finish();
    },
  };
  const state = ask('state').then(async (response) => (desk.edits = await response.json()));

  const buttons = STEPS.map(({ title, stage, open }) => {
    const row = desk.report.stages.find(({ name }) => name === stage);
    const button = nav.appendChild(make('button', { disabled: stage !== undefined && !row?.key }, title));
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      for (const part of [header, main]) part.replaceChildren();
      desk.say(row?.summary ?? 'Choose a stage on the left.');
      open(desk);
    };
    return button;
  });
  buttons[0].click();
  await state.catch(complain);
}

startViewer();
