// Keeps the scroll positions of the stage and of what lies within it.

/** @param {HTMLElement} stage */
function noteScrolls(stage) {
  /** @type {(event: Event) => void} */
  const note = ({ target }) => {
    if (target instanceof HTMLElement && target.id)
      visit.amend({ scrolls: { ...visit.memory.scrolls, [target.id]: [target.scrollLeft, target.scrollTop] } });
  };
  stage.addEventListener('scroll', note, { capture: true, passive: true });
}

function restoreScrolls() {
  for (const [id, place] of Object.entries({ stage: [0, 0], ...visit.memory.scrolls }))
    document.getElementById(id)?.scrollTo(place[0], place[1]);
}
