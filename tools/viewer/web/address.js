// Keeps the step, the photo and the viewpoint in the page's address, so that Reload, Back and Forward work.

/**
 * @param {Address} address
 * @returns {string}
 */
function hashOf(address) {
  return `#${new URLSearchParams(Object.entries(address).filter(([, value]) => value !== undefined))}`;
}

class AddressBar {
  /** @param {() => void} moved Called when the user goes elsewhere. */
  constructor(moved) {
    this.moved = moved;
    /** @type {Address} */
    this.now = {};
    this.read();
    addEventListener('popstate', () => {
      this.read();
      moved();
    });
  }

  read() {
    this.now = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  }

  /**
   * Goes to a new place, from which Back returns.
   * @param {Address} changes
   */
  go(changes) {
    // A partner belongs to its photo, and where the user was in one step means nothing in another.
    const next = { ...this.now, ...('photo' in changes && { other: undefined }), ...changes };
    const memory = 'step' in changes && next.step !== this.now.step ? { orders: visit.memory.orders } : visit.memory;
    if (hashOf(next) !== hashOf(this.now)) visit.push(memory, hashOf(next));
    this.now = next;
    this.moved();
  }

  /**
   * Amends the present place.
   * @param {Address} changes
   */
  amend(changes) {
    this.now = { ...this.now, ...changes };
    visit.amend({}, hashOf(this.now));
  }
}
