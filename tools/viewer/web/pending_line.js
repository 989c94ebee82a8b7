/** @type {Record<string, string>} */
const EDIT_TITLES = { left_out: 'left-out photos', bars: 'scale bars', placement: 'the placement' };

/** Says below every step what is saved but not in the result, and what is not saved. It keeps its room when idle. */
class PendingLine {
  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.text = make('span', {});
    this.apply = make('button', { className: 'primary', onclick: () => startRun(desk) }, 'Apply');
    this.element = make('div', { className: 'pending', role: 'status', hidden: true }, this.text, this.apply);
    maskDrafts.store.onChange = placementDrafts.onChange = () => this.update();
  }

  update() {
    const { desk } = this;
    const { state, job, isRunning, names } = desk.folder;
    /** @type {(photos: string[]) => string} */
    const masksOf = (photos) =>
      photos.length === 1 ? `the mask of ${photos[0]}` : `the masks of ${photos.length} photos`;
    const { edits, masks } = state.pending;
    const saved = [...edits.map((name) => EDIT_TITLES[name] ?? name), ...(masks.length > 0 ? [masksOf(masks)] : [])];
    const drawn = names.filter((name) => maskDrafts.of(name).length > 0);
    const unsaved = [
      ...(drawn.length > 0 ? [desk.linkTo(masksOf(drawn), desk.stepNamed('Masks'), { photo: drawn[0] })] : []),
      ...(placementDrafts.values.size > 0 ? [desk.linkTo('the placement', desk.stepNamed('Placement'))] : []),
    ];
    this.text.replaceChildren(
      ...(unsaved.length > 0 ? ['Not saved: ', ...unsaved.flatMap((link) => [', ', link]).slice(1), '. '] : []),
      saved.length > 0 ? `Saved, but not in this result yet: ${saved.join(', ')}.` : '',
      saved.length + unsaved.length === 0 ? 'All that is saved is in this result.' : '',
    );
    this.text.title = this.text.textContent ?? '';
    this.element.hidden = state.run === '';
    this.element.classList.toggle('idle', saved.length + unsaved.length === 0);
    Object.assign(this.apply, { hidden: saved.length === 0, disabled: isRunning || job?.obstacle !== '' });
    this.apply.title = `Runs again, and keeps: ${SUBJECT_TITLES[runChoice(desk).subject].toLowerCase()}`;
  }
}
