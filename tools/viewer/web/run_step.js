// Starting a run, following it and cancelling it.

/** @type {Record<string, string>} */
const SUBJECT_TITLES = {
  scene: 'Everything but what each photo’s mask hides',
  masked: 'Only what the masks outline',
  object: 'One object, found in each photo and closed',
};

/** @type {DraftStore<string>} The choices for the next run, until one has ended with them. */
const runDrafts = new DraftStore('run');

/** @type {(desk: Desk) => { quality: string, subject: string }} */
function runChoice({ folder: { state } }) {
  const { values } = runDrafts;
  const isCurrent = values.get('run') === state.run;
  /** @type {(name: string) => string | undefined} */
  const chosen = (name) => (isCurrent ? values.get(name) : undefined);
  return { quality: chosen('quality') ?? '', subject: chosen('subject') ?? state.subject };
}

/** @param {Desk} desk */
function startRun(desk) {
  desk.act('The run did not start', async () => {
    await ask('run', runChoice(desk));
    await desk.folder.refresh();
  });
}

/** Stands above every step while a run from the page is under way, and tells how it ended. */
class RunProgress {
  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.text = make('span', {});
    this.bar = make('progress', { ariaLabel: 'Progress of the stage' });
    this.cancel = make('button', {}, 'Cancel');
    this.cancel.onclick = () =>
      desk.act('The run was not cancelled', async () => {
        await ask('run/cancel', {});
        await desk.folder.refresh();
      });
    this.element = make('p', { className: 'note advice', hidden: true }, this.text, this.bar, this.cancel);
  }

  update() {
    const { job, isRunning } = this.desk.folder;
    const hasStopped = !this.element.hidden && !isRunning;
    this.element.hidden = !isRunning;
    if (!job) return;
    if (hasStopped && job.state === 'failed') this.desk.complain(`The run failed: ${job.error}`);
    if (hasStopped && job.state === 'cancelled') this.desk.tell('The run was cancelled.');
    const stage = job.stage ? `${job.stage}, ${formatted(100 * job.share)}%` : 'reading the photos';
    this.text.textContent = job.state === 'cancelling' ? 'Cancelling…' : `Running: ${stage}`;
    this.bar.value = job.share;
  }
}

/**
 * @param {Desk} desk
 * @param {RunStatus} job
 * @returns {HTMLElement[]}
 */
function runNotes(desk, { obstacle, lacksPhotos, state, error }) {
  /** @type {(className: string, ...content: (Node | string)[]) => HTMLElement} */
  const note = (className, ...content) => make('p', { className: `note ${className}` }, ...content);
  const summary = desk.linkTo('Look at the result.', desk.stepNamed('Summary'));
  return [
    obstacle && !lacksPhotos && note('warning', obstacle),
    state === 'failed' && note('error', `The run failed: ${error}`),
    state === 'cancelled' && note('warning', 'The run was cancelled. The next one goes on from where it stopped.'),
    state === 'done' && note('advice', 'The run has finished. ', summary),
  ].filter((shown) => shown instanceof HTMLElement);
}

/** @param {Desk} desk */
function runStep(desk) {
  const { folder } = desk;
  if (!folder.job) return;
  const isFirst = folder.state.run === '';
  const quality = selectOf([
    ['', isFirst ? 'Default' : 'As in the last run'],
    ['preview', 'Preview: depth maps of 800 pixels'],
    ['normal', 'Normal: 1600 pixels'],
    ['high', 'High: 3200 pixels'],
  ]);
  const subject = selectOf(Object.entries(SUBJECT_TITLES));
  for (const [name, list] of Object.entries({ quality, subject })) {
    list.onchange = () => {
      if (runDrafts.values.get('run') !== folder.state.run) runDrafts.values.clear();
      runDrafts.set('run', folder.state.run);
      runDrafts.set(name, list.value);
      desk.pending.update();
    };
  }
  desk.on('state', () => ({ quality: quality.value, subject: subject.value } = runChoice(desk)));
  const start = make(
    'button',
    { className: 'primary', onclick: () => startRun(desk) },
    isFirst ? 'Start' : 'Run again',
  );
  const notes = make('div', {});
  const log = make('pre', { role: 'log', ariaLabel: 'Messages of the run' });
  const title = make('h1', {}, 'Run', make('small', {}, `${folder.job.input} → ${folder.job.output}`));
  const form = make('div', { className: 'fields' }, labelled('Quality', quality), labelled('Keep', subject), start);
  desk.stage.replaceChildren(make('article', {}, title, form, ...(isFirst ? [] : [leftOutControls(desk)]), notes, log));
  desk.say(
    isFirst
      ? 'There is no run yet. Press Start.'
      : 'A run keeps the last one’s options, takes up your edits and new photos, and reuses what has not changed.',
  );
  let shown = '';
  desk.on('state', () => {
    const { job, isRunning } = folder;
    // Progress alone must not replace the text that the user is reading or selecting.
    const now = JSON.stringify({ ...job, stage: '', share: 0 });
    if (!job || now === shown) return;
    shown = now;
    start.disabled = isRunning || job.obstacle !== '';
    notes.replaceChildren(...runNotes(desk, job));
    Object.assign(log, { hidden: job.lines.length === 0, textContent: job.lines.join('\n') });
  });
}
