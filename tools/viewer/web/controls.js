// The controls that several steps have.

/**
 * @param {string} text
 * @param {HTMLElement} control
 * @returns {HTMLLabelElement}
 */
function labelled(text, control) {
  const isBox = control instanceof HTMLInputElement && control.type === 'checkbox';
  return make('label', {}, ...(isBox ? [control, text] : [text, control]));
}

/**
 * @param {[string, string][]} options Each a value and its label.
 * @returns {HTMLSelectElement}
 */
function selectOf(options) {
  return make('select', {}, ...options.map(([value, label]) => make('option', { value }, label)));
}

/**
 * Buttons of which one is pressed.
 * @param {string} name
 * @param {string[]} labels
 * @param {(label: string) => void} choose
 * @returns {{ element: HTMLElement, show: (label: string) => void }}
 */
function choiceOf(name, labels, choose) {
  const buttons = labels.map((label) => make('button', { onclick: () => choose(label) }, label));
  return {
    element: make('div', { className: 'group', role: 'group', ariaLabel: name }, ...buttons),
    show: (label) => buttons.forEach((button, i) => (button.ariaPressed = String(labels[i] === label))),
  };
}

/** @type {(desk: Desk, labels: string[]) => string} The one in the address, or else the first. */
const chosenKind = (desk, labels) => labels.find((label) => label === desk.address.now.kind) ?? labels[0];

/**
 * @param {Desk} desk
 * @param {string[]} labels
 * @returns {HTMLElement[]} None if there is no choice.
 */
function kindChoice(desk, labels) {
  const choice = choiceOf('Show', labels, (kind) => desk.address.go({ kind }));
  desk.on('move', () => choice.show(chosenKind(desk, labels)));
  return labels.length > 1 ? [choice.element] : [];
}

/**
 * A list with buttons for the item before and the one after.
 * @param {string} name
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 * @returns {{ element: HTMLElement, list: HTMLSelectElement }}
 */
function listOf(name, labels, choose) {
  const list = make('select', { ariaLabel: name, onchange: () => choose(list.selectedIndex) });
  for (const label of labels) list.append(make('option', {}, label));
  /** @type {(sign: string, label: string, step: number) => HTMLElement} */
  const stepper = (sign, label, step) => {
    const onclick = () => choose((list.selectedIndex + step + labels.length) % labels.length);
    return make('button', { ariaLabel: label, title: label, onclick }, sign);
  };
  const element = make('div', { className: 'group' }, stepper('‹', 'Previous', -1), list, stepper('›', 'Next', 1));
  return { element, list };
}

/**
 * @param {Desk} desk
 * @param {(photo: number) => string} noteOn What follows a photo's name.
 * @returns {{ element: HTMLElement, list: HTMLSelectElement, relabel: () => void }}
 */
function photoList(desk, noteOn = () => '') {
  const { names, shortNames, order } = desk.folder;
  /** @type {(photo: number) => string} */
  const labelOf = (photo) => shortNames[photo] + noteOn(photo);
  const { element, list } = listOf('Photo', order.map(labelOf), (i) => desk.address.go({ photo: names[order[i]] }));
  desk.on('move', () => Object.assign(list, { selectedIndex: order.indexOf(desk.photo), title: names[desk.photo] }));
  return { element, list, relabel: () => order.forEach((photo, i) => (list.options[i].text = labelOf(photo))) };
}
