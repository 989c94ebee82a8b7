{
  /** @type {(id: string) => string} */
  const embedded = (id) => document.getElementById(id)?.textContent ?? '';

  /** @type {(layout: Layout) => HTMLElement} */
  const previewOf = (layout) => {
    if (!hasWebGl()) return make('p', { className: 'note warning' }, NO_WEBGL);
    const letters = atob(embedded('points'));
    const bytes = new Uint8Array(letters.length);
    for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
    const view = new SceneView(layout);
    view.show(view.pointsOf(bytes.buffer));
    view.element.append(make('span', { className: 'hint' }, 'Drag to turn, scroll to zoom'));
    return view.element;
  };

  /** @type {Layout | null} */
  const layout = JSON.parse(embedded('layout'));
  document.body.append(summaryOf(JSON.parse(embedded('report')), layout && previewOf(layout)));
}
