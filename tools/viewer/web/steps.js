const RAMP = 'from dark blue to yellow';

/** @param {Desk} desk */
function depthStep(desk) {
  /** @type {Record<string, [string, string]>} */
  const kinds = {
    Depth: ['depth', `Far to near, ${RAMP}. It is dimmed where the other maps disagree.`],
    Normals: ['normals', 'Red faces right, green up, and blue the camera.'],
    Confidence: ['confidence', `How well each patch matches the other photos, ${RAMP}.`],
    'Edges and weak texture': [
      'edges',
      'Canny edges are yellow. Weak texture is blue, and may be filled with a plane.',
    ],
  };
  if (desk.folder.report.stages.some((stage) => stage.sensor_scale !== undefined)) {
    kinds.Sensor = ['sensor', `What is used of the depth sensor's frame. Far to near, ${RAMP}.`];
  }
  pictureStep(
    kinds,
    ({ depth_coverage: share }) =>
      share !== undefined && `${formatted(share)}% of it has a depth that other photos confirm.`,
  )(desk);
}

/** @returns {Step[]} */
function viewerSteps() {
  return [
    { title: 'Summary', open: summaryStep },
    {
      title: 'Keypoints',
      stage: 'features',
      open: pictureStep(
        { Keypoints: ['keypoints', 'Dark blobs are blue and light ones yellow, at their size.'] },
        ({ features }) => `It has ${formatted(features)}.`,
      ),
    },
    { title: 'Matches', stage: 'match', open: matchStep },
    {
      title: 'Cameras',
      stage: 'sparse',
      open: sceneStep(
        {
          Points: [
            sparseSource,
            'The cameras and the sparse points. Drag to turn, right-drag to move, scroll to zoom, and click a camera to choose it.',
          ],
        },
        true,
      ),
    },
    {
      title: 'Residuals',
      stage: 'sparse',
      topic: 'residuals',
      open: pictureStep(
        {
          Residuals: ['residuals', 'From each observation to its point, 40 times too long. Yellow is a pixel or more.'],
        },
        ({ error_pixels: error }) => error !== undefined && `Their mean is ${formatted(error, 2)} px.`,
      ),
    },
    {
      title: 'Depth maps',
      stage: 'depth',
      open: depthStep,
    },
    {
      title: 'Fused cloud',
      stage: 'fuse',
      open: sceneStep({ Points: [cloudSource('fused'), 'What several depth maps agree on.'] }),
    },
    {
      title: 'Votes',
      stage: 'vote',
      open: sceneStep({
        Surface: [cloudSource('surface-saliency'), `Surface saliency, ${RAMP}.`],
        Curve: [cloudSource('curve-saliency'), `Curve saliency, ${RAMP}: creases.`],
        Junction: [cloudSource('junction-saliency'), `Junction saliency, ${RAMP}: corners and noise.`],
        Rejected: [rejectedSource, 'The red points got too few votes, and were dropped.'],
      }),
    },
    {
      title: 'Mesh',
      stage: 'mesh',
      open: meshStep,
    },
    {
      title: 'Model',
      stage: 'texture',
      open: sceneStep({ Model: [modelSource, 'The simplified mesh with the photos on it: model.glb.'] }),
    },
    { title: 'Masks', stage: 'ingest', open: maskStep },
    { title: 'Marks', stage: 'ingest', open: (desk) => new MarkStep(desk) },
    { title: 'Placement', stage: 'sparse', open: placeStep },
    { title: 'Run', open: runStep },
    { title: 'Export', open: exportStep },
  ];
}
