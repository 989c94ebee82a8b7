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

// For a model that is in the points' frame already.
std::vector<PointVerdict> checkAgainst(const SparseModel& model, std::span<const SurveyedPoint> points);

// The ground sample distance: the usual width of a pixel at the model's points.
double groundResolutionOf(const SparseModel& model);

}  // namespace resurface
