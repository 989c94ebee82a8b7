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
    this.timer = 0;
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
    const next = { ...this.now, ...changes };
    this.flush();
    if (hashOf(next) !== hashOf(this.now)) history.pushState(null, '', hashOf(next));
    this.now = next;
    this.moved();
  }

  /**
   * Amends the present place. Browsers limit how often that may be written.
   * @param {Address} changes
   */
  amend(changes) {
    this.now = { ...this.now, ...changes };
    this.timer ||= setTimeout(() => this.flush(), 300);
  }

  flush() {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = 0;
    history.replaceState(null, '', hashOf(this.now));
  }
}
