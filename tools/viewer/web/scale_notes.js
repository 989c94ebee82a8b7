/** Shows the scale in force in every step, warns of one that no longer holds, and clears either. */
class ScaleNotes {
  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.value = make('span', {});
    this.clear = make('button', { onclick: () => this.remove() }, 'Clear scale');
    this.inForce = make('div', { className: 'scale', hidden: true }, this.value, this.clear);
    this.reason = make('span', {});
    const forget = make('button', { onclick: () => this.remove() }, 'Forget it');
    this.warning = make('p', { className: 'note warning', role: 'alert', hidden: true }, this.reason, forget);
  }

  update() {
    const { state, report, reached } = this.desk.folder;
    const { status, factor, problem } = state.scale;
    const own = { metres: 'metres', given: 'that of the given cameras', arbitrary: 'arbitrary' };
    this.value.textContent =
      status === 'set'
        ? `Scale: × ${rounded(factor)}, to metres`
        : `Scale: ${report.units ? own[report.units] : 'not set'}`;
    this.inForce.hidden = !reached('sparse') || Boolean(report.error);
    this.clear.hidden = status !== 'set';
    this.warning.hidden = status === 'none' || status === 'set';
    this.reason.textContent =
      problem ??
      'A run has changed the cameras and dropped the scale that you set. Exports lack it until you measure again.';
  }

  remove() {
    const { desk } = this;
    const { status, factor } = desk.folder.state.scale;
    desk.act('The scale was not cleared', async () => {
      await ask('scale', { factor: null });
      await desk.folder.refresh();
      return status === 'set' ? `Cleared the scale of ${rounded(factor)}.` : '';
    });
  }
}
