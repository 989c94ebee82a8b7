/**
 * What the user has set and not yet saved or used. It outlasts a change of step, a new run and a reload.
 * @template Value
 */
class DraftStore {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    /** @type {Map<string, Value>} */
    this.values = new Map();
    this.onChange = () => {};
    try {
      this.values = new Map(JSON.parse(sessionStorage.getItem(name) ?? '[]'));
    } catch {
      // The browser allows no storage.
    }
  }

  /**
   * @param {string} key
   * @param {Value | undefined} value Without one, the draft goes.
   */
  set(key, value) {
    if (value === undefined) this.values.delete(key);
    else this.values.set(key, value);
    this.onChange();
    try {
      sessionStorage.setItem(this.name, JSON.stringify([...this.values]));
    } catch {
      // They still last as long as the page.
    }
  }

  /** Makes the browser ask before the page is left with any. */
  guarded() {
    addEventListener('beforeunload', (event) => this.values.size > 0 && event.preventDefault());
    return this;
  }
}
