/**
 * A step of pictures of one photo.
 * @param {Record<string, [string, string]>} kinds By label: the route's name, and a caption.
 * @param {(row: PhotoRow) => string | false} figureIn What the summary says of the photo at this stage.
 * @returns {(desk: Desk) => void}
 */
function pictureStep(kinds, figureIn) {
  return (desk) => {
    const labels = Object.keys(kinds);
    desk.controls.append(photoList(desk).element, ...kindChoice(desk, labels));
    desk.on('move', () =>
      desk.load(async () => {
        const { photo, folder } = desk;
        const label = chosenKind(desk, labels);
        const [route, caption] = kinds[label];
        const picture = await askPicture(`picture/${route}/${photo}`);
        return () => {
          desk.stage.replaceChildren(
            picture
              ? new Easel(
                  picture,
                  `${label} of ${folder.names[photo]}`,
                  zoomOf('any photo'),
                  folder.quarterTurnsOf(photo),
                ).element
              : make('div', { className: 'instead' }, 'This stage has nothing for this photo.'),
          );
          desk.say(`${folder.names[photo]}: ${caption} ${figureIn(folder.report.photos.usable[photo]) || ''}`);
        };
      }),
    );
  };
}
