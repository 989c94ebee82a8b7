// The page's frame, in which one step at a time is open. Each step is given the desk.

class Desk {
  /** @param {Step[]} steps */
  constructor(steps) {
    this.steps = steps;
    /** @type {Step | null} */
    this.step = null;
    this.folder = new Folder((isNewRun) => this.follow(isNewRun));
    this.address = new AddressBar(() => this.move());
    /** @type {{ move: (() => void)[], state: (() => void)[] }} The open step's. */
    this.listeners = { move: [], state: [] };
    this.latestLoad = 0;
    this.actions = 0;
    this.buttons = steps.map((step) => make('button', { disabled: true, onclick: () => this.goTo(step) }, step.title));
    this.scale = new ScaleNotes(this);
    this.progress = new RunProgress(this);
    this.pending = new PendingLine(this);
    this.trouble = make('p', { className: 'note error', role: 'alert', hidden: true });
    this.controls = make('header', {});
    this.stage = make('main', { id: 'stage', ariaBusy: 'true' });
    noteScrolls(this.stage);
    this.caption = make('span', {});
    this.notice = make('span', { className: 'notice' });
    document.body.append(
      make('nav', { ariaLabel: 'Steps' }, make('strong', {}, 'resurface'), ...this.buttons, this.scale.inForce),
      make('aside', { ariaLabel: 'Notices' }, this.trouble, this.progress.element, this.scale.warning),
      this.controls,
      this.stage,
      this.pending.element,
      make('footer', { role: 'status' }, this.caption, this.notice),
    );
  }

  /** The chosen photo's number, which all steps share. */
  get photo() {
    const { names, order } = this.folder;
    const named = names.indexOf(this.address.now.photo ?? '');
    return named < 0 ? order[0] : named;
  }

  /** @type {(step: Step) => boolean} */
  canOpen = ({ title, stage }) =>
    stage ? this.folder.reached(stage) : title === 'Run' || this.folder.state.run !== '';

  /**
   * @param {Step} step
   * @param {Address} more
   */
  goTo(step, more = {}) {
    this.address.go({ step: step.title, kind: undefined, ...more });
  }

  /**
   * @param {string} text
   * @param {Step} step
   * @param {Address} more
   * @returns {HTMLAnchorElement}
   */
  linkTo(text, step, more = {}) {
    const link = make('a', { href: hashOf({ step: step.title, ...more }) }, text);
    if (more.photo) more = { through: undefined, ...more };
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.goTo(step, more);
    };
    return link;
  }

  /** @type {(title: string) => Step} */
  stepNamed = (title) => this.steps.filter((step) => step.title === title)[0];

  /**
   * Calls the listener now, and while the step is open, whenever the address or the folder's state changes.
   * @param {'move' | 'state'} event
   * @param {() => void} listener
   */
  on(event, listener) {
    this.listeners[event].push(listener);
    listener();
  }

  /** @param {boolean} isNewRun */
  follow(isNewRun) {
    const { problem, job } = this.folder;
    const trouble = problem ? `The page is out of date: ${problem}` : job?.lacksPhotos ? job.obstacle : '';
    Object.assign(this.trouble, { hidden: !trouble, textContent: trouble });
    this.pending.update();
    this.scale.update();
    this.progress.update();
    if (!isNewRun) return this.listeners.state.forEach((listener) => listener());
    for (const [i, button] of this.buttons.entries()) button.disabled = !this.canOpen(this.steps[i]);
    if (this.step && this.notice.className !== 'notice bad') this.tell('A run has ended, and this is its result.');
    this.open();
  }

  /** @returns {Step} */
  wantedStep() {
    const open = this.steps.filter(this.canOpen);
    return open.find(({ title }) => title === this.address.now.step) ?? open[0];
  }

  move() {
    if (this.wantedStep() === this.step) return this.listeners.move.forEach((listener) => listener());
    this.tell('');
    this.open();
  }

  open() {
    const step = (this.step = this.wantedStep());
    this.listeners = { move: [], state: [] };
    for (const [i, button] of this.buttons.entries()) button.ariaPressed = String(this.steps[i] === step);
    for (const part of [this.controls, this.stage]) part.replaceChildren();
    document.title = `${step.title} – resurface`;
    this.say('');
    ++this.latestLoad;
    this.setLoading(false);
    step.open(this);
    restoreScrolls();
  }

  /** @param {boolean} isLoading */
  setLoading(isLoading) {
    this.stage.classList.toggle('loading', isLoading);
    this.stage.ariaBusy = String(isLoading || this.actions > 0);
  }

  /**
   * Fetches what the stage is to show, and calls what `work` gives, unless later work has begun. A failure takes the
   * place of what was shown, which would otherwise pass for the new.
   * @param {() => Promise<() => void>} work
   */
  async load(work) {
    const own = ++this.latestLoad;
    this.setLoading(true);
    const finish = await work().catch((problem) => () => {
      const reason = make('p', { className: 'bad' }, `This cannot be shown: ${messageOf(problem)}`);
      const again = make('button', { onclick: () => this.open() }, 'Try again');
      this.stage.replaceChildren(make('div', { className: 'instead', role: 'alert' }, reason, again));
      this.say('');
    });
    if (own !== this.latestLoad) return;
    this.setLoading(false);
    finish();
    restoreScrolls();
  }

  /**
   * Does something for the user. Its outcome is told even if they have moved on.
   * @param {string} failure How to begin saying that it failed.
   * @param {() => Promise<string | void>} work May give what to tell.
   */
  async act(failure, work) {
    ++this.actions;
    this.stage.ariaBusy = 'true';
    try {
      const outcome = await work();
      if (typeof outcome === 'string') this.tell(outcome);
    } catch (problem) {
      this.complain(`${failure}: ${messageOf(problem)}`);
    }
    --this.actions;
    this.setLoading(this.stage.classList.contains('loading'));
  }

  /** @param {string} text What the stage shows. */
  say(text) {
    this.caption.textContent = text;
  }

  /** @param {string} text What has happened. It stays until the next such thing, or the next step. */
  tell(text) {
    Object.assign(this.notice, { className: 'notice', textContent: text });
  }

  /** @param {string} text */
  complain(text) {
    Object.assign(this.notice, { className: 'notice bad', textContent: text });
  }
}
