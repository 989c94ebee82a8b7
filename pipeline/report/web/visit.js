// What the user has done on this entry of the browser's history, so that Reload, Back and Forward bring it back.

/** @typedef {{ heading: string, ascends: boolean }} TableOrder */

/**
 * @typedef {object} Memory
 * @property {Record<string, TableOrder>} [orders] By the table's id.
 * @property {string[]} [wholeTables] The ids of those that show all their rows.
 * @property {Record<string, Place>} [scrolls] By the id of what scrolls.
 * @property {{ of: string, factor: number, shift: Place }} [zoom] Of the picture that `of` names.
 * @property {{ of: string, place: Place }} [click] For an epipolar line, likewise.
 */

class Visit {
  constructor() {
    /** @type {Memory} */
    this.memory = history.state ?? {};
    /** @type {string | undefined} One that is not written yet. */
    this.url = undefined;
    this.timer = 0;
    addEventListener('popstate', () => {
      clearTimeout(this.timer);
      [this.memory, this.url, this.timer] = [history.state ?? {}, undefined, 0];
    });
    // A click may follow a link.
    for (const event of ['beforeunload', 'click']) addEventListener(event, () => this.flush());
  }

  /**
   * Browsers limit how often the history may be written.
   * @param {Memory} changes
   * @param {string} [url]
   */
  amend(changes, url = this.url) {
    [this.memory, this.url] = [{ ...this.memory, ...changes }, url];
    this.timer ||= setTimeout(() => this.flush(), 300);
  }

  flush() {
    if (!this.timer) return;
    clearTimeout(this.timer);
    history.replaceState(this.memory, '', this.url);
    [this.url, this.timer] = [undefined, 0];
  }

  /**
   * Begins a new entry.
   * @param {Memory} memory
   * @param {string} url
   */
  push(memory, url) {
    this.flush();
    history.pushState((this.memory = memory), '', url);
  }
}

const visit = new Visit();
