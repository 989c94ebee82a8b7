{
  /** @type {(id: string) => string} */
  const embedded = (id) => document.getElementById(id)?.textContent ?? '';

  const letters = atob(embedded('points'));
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);

  /** @type {(layout: Layout) => HTMLElement} */
  const previewOf = (layout) => {
    if (!hasWebGl()) return make('p', { className: 'note warning' }, NO_WEBGL);
    const view = new SceneView(layout);
    view.show(view.pointsOf(bytes.buffer));
    return view.element;
  };

  /** @type {Layout | null} */
  const layout = JSON.parse(embedded('layout'));
  /** @type {RunReport} */
  const report = JSON.parse(embedded('report'));
  const urls = new Map(report.photos.usable.map(({ file, url }) => [file, url]));
  /** @type {Lead} Without the viewer, there is only the photo's file to lead to. */
  const lead = (text, _topic, [photo]) => {
    const href = urls.get(photo);
    return text === photo && href?.startsWith('./') ? make('a', { href }, text) : text;
  };
  document.body.append(summaryOf(report, layout && previewOf(layout), lead, bytes.buffer));
}
