// Places a model on surveyed ground control points, and measures it against check points.
#pragma once

#include "geometry/frame/world_frame.h"

namespace resurface {

struct SurveyedPoint {
  Vec3d position;                 // in metres, with z up; z is NaN if the point has no height
  std::optional<Vec2d> accuracy;  // across and in height; if none, it is estimated from the fit
  Track marks;
  bool isCheck = false;
};

struct PointVerdict {
  std::optional<Vec3d> error{};        // the model's position less the surveyed one; none without two marks that agree
  std::vector<uint32_t> wrongMarks{};  // by photo
  bool isBlunder = false;              // a control point that contradicts the others, and was left out
};

struct ControlFit {
  enum class Fault { None, TooFew, InALine, Mirrored };

  Fault fault = Fault::None;
  Vec2d accuracy{};  // of the points that state none
  std::vector<PointVerdict> points{};
};

// The model must stand roughly upright. It is moved into the points' frame and adjusted with the control points as
// priors. With a fault, it is left alone and there are no verdicts.
ControlFit fitToControl(SparseModel& model, std::span<const SurveyedPoint> points, int observationsPerPhoto);

// How far the best similarity leaves the control points from their places, as a root mean square. Nothing if fewer than
// three can be found in the model.
std::optional<double> rigidMisfitOf(const SparseModel& model, std::span<const SurveyedPoint> points);

// How far the marks miss one another if their pixels are multiplied by `factor`, as a mean in their own pixels. It is
// capped, and a mark beyond its photo has that cap.
double misfitOfMarks(const SparseModel& model, std::span<const SurveyedPoint> points, double factor);

// The same pixel in a photo of `factor` times the size.
inline Vec2f resizedPixel(const Vec2f& pixel, double factor) {
  return ((pixel.as<double>() + Vec2d{0.5, 0.5}) * factor - Vec2d{0.5, 0.5}).as<float>();
}

// For a model that is in the points' frame already.
std::vector<PointVerdict> checkAgainst(const SparseModel& model, std::span<const SurveyedPoint> points);

// The ground sample distance: the usual width of a pixel at the model's points.
double groundResolutionOf(const SparseModel& model);

}  // namespace resurface
