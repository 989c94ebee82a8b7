/**
 * Leaves photos out of later runs, and puts them back.
 * @param {Desk} desk
 * @returns {HTMLElement}
 */
function leftOutControls(desk) {
  const { names, order } = desk.folder;
  const list = selectOf(order.map((photo) => [names[photo], names[photo]]));
  list.value = names[desk.photo];
  const rows = make('div', {});
  /** @type {(patch?: object) => Promise<void>} */
  const update = async (patch) => {
    /** @type {Edits} */
    const edits = await (patch ? desk.folder.edit(patch) : askJson('edits'));
    const leftOut = Object.keys(edits.left_out ?? {}).sort(compareNames);
    rows.replaceChildren(
      ...leftOut.map((name) =>
        make(
          'p',
          {},
          `${name} is left out. `,
          changer(`Put back ${name}`, () => name, null),
        ),
      ),
    );
  };
  /** @type {(label: string, name: () => string, value: true | null) => HTMLElement} */
  const changer = (label, name, value) =>
    make(
      'button',
      { onclick: () => desk.act('Nothing changed', () => update({ left_out: { [name()]: value } })) },
      label,
    );
  desk.act('The left-out photos cannot be listed', update);
  const leave = changer('Leave out', () => list.value, true);
  return make('div', {}, make('div', { className: 'fields' }, labelled('Photo to leave out', list), leave), rows);
}
