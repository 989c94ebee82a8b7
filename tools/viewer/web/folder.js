// What the page knows of the folder. It follows runs that end there, whoever started them.

/** @type {RunReport} */
const NO_REPORT = {
  input: '',
  hardware: '',
  device: '',
  seconds: 0,
  peak_memory_mib: 0,
  outputs: [],
  warnings: [],
  advice: [],
  photos: { found: 0, registered: 0, skipped: [], usable: [] },
  stages: [],
};

/** @type {FolderState} */
const NO_STATE = {
  run: '',
  scale: { status: 'none', factor: 1 },
  masked: [],
  quarterTurns: [],
  pending: { edits: [], masks: [] },
  subject: 'scene',
};

class Folder {
  /** @param {(isNewRun: boolean) => void} changed */
  constructor(changed) {
    this.changed = changed;
    this.state = NO_STATE;
    this.report = NO_REPORT;
    /** @type {string[]} By the photos' numbers. */
    this.names = [];
    /** @type {string[]} */
    this.shortNames = [];
    /** @type {number[]} The photos' numbers, by name. */
    this.order = [];
    /** @type {RunStatus | null} Of the run that the page started; null until the server has answered. */
    this.job = null;
    /** Why the last look at the folder failed. */
    this.problem = '';
    this.seen = '';
    this.queue = Promise.resolve();
  }

  get isRunning() {
    return this.job?.state === 'running' || this.job?.state === 'cancelling';
  }

  /** Of lengths that the saved scale has been applied to. */
  get unit() {
    return this.state.scale.status === 'set' || this.report.units === 'metres' ? 'm' : 'units';
  }

  /** @type {(stage: string) => boolean} */
  reached = (stage) => this.report.stages.some(({ name, key }) => name === stage && key);

  /** @type {(photo: number) => number} */
  quarterTurnsOf = (photo) => this.state.quarterTurns[photo] ?? 0;

  /**
   * Saves a change to the edits.
   * @param {object} patch
   * @returns {Promise<Edits>} All of them.
   */
  async edit(patch) {
    const edits = await askJson('edits', patch);
    await this.refresh();
    return edits;
  }

  async follow() {
    for (;;) {
      if (!document.hidden || !this.seen) await this.refresh();
      await new Promise((done) => setTimeout(done, this.isRunning ? 300 : 1000));
    }
  }

  /** @returns {Promise<void>} Done once the page has the folder as it was at the call, or later. */
  refresh() {
    const look = async () => {
      const before = this.state.run;
      this.problem = await this.read().then(() => '', messageOf);
      const [earlier, now] = [this.seen, JSON.stringify([this.state, this.job, this.problem])];
      this.seen = now;
      if (now !== earlier) this.changed(this.state.run !== before || !earlier);
    };
    return (this.queue = this.queue.then(look).catch(reportError));
  }

  async read() {
    // In this order, a job that is done comes with its report.
    const job = await askJson('run');
    /** @type {FolderState} */
    const state = (await askJson('state')) ?? NO_STATE;
    if (state.run !== this.state.run) {
      this.report = state.run ? await (await ask('report', undefined, state.run)).json() : NO_REPORT;
      this.names = this.report.photos.usable.map(({ file }) => file);
      this.shortNames = shortNames(this.names);
      this.order = [...this.names.keys()].sort((a, b) => compareNames(this.names[a], this.names[b]));
    }
    [this.job, this.state, shownRun] = [job, state, state.run];
  }
}
