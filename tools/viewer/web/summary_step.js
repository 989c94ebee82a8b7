// The report, whose tables and doubts lead to the other steps.

/**
 * @param {Desk} desk
 * @returns {Lead}
 */
function leadToSteps(desk) {
  const open = desk.steps.filter(desk.canOpen);
  /** @type {(topic: string) => Step | undefined} */
  const stepOn = (topic) => open.find((step) => (step.topic ?? step.stage) === topic);
  return (text, topic, [photo, other]) => {
    // A photo can be shown from the first stage on, but a stage that has no step leads nowhere.
    const step = stepOn(topic) ?? (photo === undefined ? undefined : (stepOn('features') ?? stepOn('ingest')));
    return step ? desk.linkTo(text, step, photo === undefined ? {} : { photo, other }) : text;
  };
}

/** @param {Desk} desk */
function summaryStep(desk) {
  const { report, reached } = desk.folder;
  const preview = reached('sparse') ? make('div', { className: 'scene' }) : null;
  desk.stage.replaceChildren(summaryOf(report, preview, leadToSteps(desk)));
  desk.say('Choose a stage on the left, or follow a link.');
  if (!preview) return;
  desk.load(async () => {
    try {
      const shared = await SharedView.of(desk);
      const shapes = await shared.shapesOf(reached('vote') ? keptSource : sparseSource);
      return () => {
        preview.replaceWith(shared.view.element);
        shared.choose(null);
        desk.on('move', () => shared.show(shapes, false));
      };
    } catch (problem) {
      // The figures are worth having without it.
      return () => preview.replaceWith(make('p', { className: 'note warning' }, `No preview: ${messageOf(problem)}`));
    }
  });
}
