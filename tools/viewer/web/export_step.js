// Downloading what `resurface export` writes.

/** @typedef {{ label: string, format: string, what?: string }} ExportKind */

/** @type {ExportKind[]} */
const EXPORT_KINDS = [
  { label: 'Textured model: GLB', format: 'glb' },
  { label: 'Textured model: OBJ', format: 'obj' },
  { label: 'Textured model: USDZ, for phones', format: 'usdz' },
  { label: 'Textured model: 3D Tiles, for a globe', format: '3d-tiles' },
  { label: 'Full mesh: PLY', format: 'ply', what: 'mesh' },
  { label: 'Full mesh: PLY as text', format: 'ply-ascii', what: 'mesh' },
  { label: 'Full mesh: STL, for printing', format: 'stl' },
  { label: 'Full mesh: 3MF, for printing', format: '3mf' },
  { label: 'Points: PLY', format: 'ply', what: 'points' },
  { label: 'Points: PLY as text', format: 'ply-ascii', what: 'points' },
  { label: 'Points: LAS', format: 'las', what: 'points' },
  { label: 'Points: LAZ', format: 'laz', what: 'points' },
  { label: 'Points: PCD', format: 'pcd', what: 'points' },
  { label: 'Points: XYZ', format: 'xyz', what: 'points' },
  { label: 'Orthophoto: GeoTIFF', format: 'geotiff', what: 'ortho' },
  { label: 'Surface model: GeoTIFF', format: 'geotiff', what: 'dsm' },
  { label: 'Terrain model: GeoTIFF', format: 'geotiff', what: 'dtm' },
  { label: 'Contours: GeoPackage', format: 'gpkg', what: 'contours' },
  { label: 'Contours: GeoJSON', format: 'geojson', what: 'contours' },
  { label: 'Contours: DXF', format: 'dxf', what: 'contours' },
  { label: 'Cameras: COLMAP', format: 'colmap', what: 'cameras' },
  { label: 'Cameras: COLMAP, binary', format: 'colmap-binary', what: 'cameras' },
  { label: 'Cameras: nerfstudio', format: 'nerfstudio', what: 'cameras' },
  { label: 'Cameras: Bundler', format: 'bundler', what: 'cameras' },
  { label: 'Cameras: PMVS', format: 'pmvs', what: 'cameras' },
  { label: 'Depth maps: PFM', format: 'pfm', what: 'depth' },
];

/**
 * @param {string[]} formats The program's. One that has no label above goes by its name.
 * @param {string[]} unitNames
 * @returns {{ fields: HTMLElement[], request: () => object }}
 */
function exportForm(formats, unitNames) {
  const others = formats.filter((format) => !EXPORT_KINDS.some((kind) => kind.format === format));
  /** @type {ExportKind[]} */
  const kinds = [
    ...EXPORT_KINDS.filter(({ format }) => formats.includes(format)),
    ...others.map((format) => ({ label: format, format })),
  ];
  const kind = selectOf(kinds.map(({ label }) => [label, label]));
  const units = selectOf(['', ...unitNames].map((unit) => [unit, unit || 'Default']));
  const size = make('input', { type: 'text', size: 6, inputMode: 'decimal', placeholder: 'any' });
  const [undistort, depth, place] = [0, 1, 2].map(() => make('input', { type: 'checkbox' }));
  const [sizeField, undistortField, depthField] = [
    labelled('Largest size in MB', size),
    labelled('Undistorted photos', undistort),
    labelled('With depth maps', depth),
  ];
  const interval = make('input', { type: 'text', size: 6, placeholder: 'round' });
  const intervalField = labelled('Interval', interval);
  const placeField = labelled('Keep the location', place);
  const arrange = () => {
    const { format, what } = kinds[kind.selectedIndex];
    sizeField.hidden = format !== 'glb' && format !== 'usdz';
    placeField.hidden = what === 'contours' || ['las', 'laz', 'geotiff', '3d-tiles'].includes(format);
    intervalField.hidden = what !== 'contours';
    undistortField.hidden = what !== 'cameras';
    depthField.hidden = format !== 'nerfstudio' && !(format.startsWith('colmap') && undistort.checked);
  };
  kind.onchange = undistort.onchange = arrange;
  arrange();
  const request = () => {
    const { format, what } = kinds[kind.selectedIndex];
    const isLimited = !sizeField.hidden && size.value.trim() !== '';
    const maxSize = isLimited ? 1e6 * Number(size.value.replace(',', '.')) : 0;
    if (isLimited && !(maxSize >= 1)) throw new Error(`"${size.value}" is not a size above 0. Write it like 2.5.`);
    const [withDepth, undistorts] = [!depthField.hidden && depth.checked, !undistortField.hidden && undistort.checked];
    const keepLocation = !placeField.hidden && place.checked;
    return {
      format,
      what,
      units: units.value,
      maxSize,
      withDepth,
      undistort: undistorts,
      keepLocation,
      interval: intervalField.hidden || interval.value.trim() === '' ? 0 : parseLength(interval.value),
    };
  };
  return {
    fields: [
      labelled('Format', kind),
      labelled('Units', units),
      sizeField,
      intervalField,
      undistortField,
      depthField,
      placeField,
    ],
    request,
  };
}

/** @param {Desk} desk */
function exportStep(desk) {
  desk.load(async () => {
    const { formats, units } = await askJson('export');
    const { fields, request } = exportForm(formats, units);
    const outcome = make('div', {});
    const button = make('button', { className: 'primary' }, 'Download');
    button.onclick = () =>
      desk.act('Nothing was exported', async () => {
        outcome.replaceChildren();
        /** @type {{ number: number, name: string, size: number, messages: string[] }} */
        const { number, name, size, messages } = await askJson('export', request());
        const link = make('a', { href: urlOf(`export/${number}`), download: name }, name);
        /** @type {(text: string) => HTMLElement} */
        const noteOf = (text) =>
          make('p', { className: `note ${text.startsWith('warning') ? 'warning' : 'advice'}` }, text);
        outcome.replaceChildren(...messages.map(noteOf), make('p', {}, link, `, ${formatted(size / 1e6, 2)} MB`));
        link.click();
        return `Exported ${name}.`;
      });
    return () => {
      const form = make('div', { className: 'fields' }, ...fields, button);
      desk.stage.replaceChildren(make('article', {}, make('h1', {}, 'Export'), form, outcome));
      desk.say(
        desk.folder.report.error
          ? 'The last run failed, so exports are of the result before it, if there is one.'
          : 'Several files come as one ZIP archive.',
      );
    };
  });
}
