// Pictures of the stages.
#pragma once

#include "pipeline/inspect/inspection.h"

namespace resurface {

// From dark blue at 0, through green, to yellow at 1.
Rgb rampColour(float value);

// A picture for each photo.
struct PictureKind {
  std::string_view name;
  std::string_view stage;
  // Gives nothing where the stage has no picture for that photo.
  std::optional<Image<Rgb>> (*draw)(Inspection&, size_t photo);
};
std::span<const PictureKind> pictureKinds();

// Photos round a circle, numbered from 1, joined by lines that are brighter for more matches.
Image<Rgb> drawMatchGraph(Inspection& run);

// How photos lie in a picture: as their pixels are stored, or turned as their EXIF orientation says.
enum class Facing { Stored, Upright };

struct JudgedMatches {
  std::vector<Match> verified, inBand;
  std::vector<Match> rejected;  // of either kind, by the photos' cameras
};
JudgedMatches judgeMatches(Inspection& run, const ViewPair& pair);

// The two photos side by side, with their matches.
Image<Rgb> drawMatches(Inspection& run, const ViewPair& pair, Facing facing = Facing::Stored);

// Whether both photos have cameras. Otherwise their epipolar lines rest on this pair's matches alone.
bool hasCameras(Inspection& run, const ViewPair& pair);

// For a point of that picture, its epipolar line in the other half, as a row of points.
// Coordinates are the picture's, from its corner.
std::vector<Vec2d> epipolarLineOf(Inspection& run, const ViewPair& pair, const Vec2d& point, Facing facing);

}  // namespace resurface
