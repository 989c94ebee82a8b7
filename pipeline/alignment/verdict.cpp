#include "pipeline/alignment/verdict.h"

#include <fmt/format.h>

#include "geometry/camera/rotation.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr std::string_view kEstimateAnew = "correct the cameras, or use --ignore-calibration";

void doubtPairs(PhotoNames names, std::span<const PairAgreement> contradictions, bool areGiven, StageNotes& notes) {
  if (contradictions.empty()) return;
  const PairAgreement& worst = contradictions.front();
  // A small error is drift. A large one means that one of the two has matched another part of the scene.
  const std::string_view remedy = worst.error < kFarOff ? "add photos between them" : "mask what repeats or moves";
  notes.doubts.push_back(fmt::format(
      "{} and {} match well, but their cameras explain only {:.0f} of their {:.0f} matches{}. A part may be misplaced "
      "or doubled: {}.",
      names[worst.first], names[worst.second], worst.explained, worst.matches,
      contradictions.size() == 1 ? "" : fmt::format(" (one of {} such pairs)", contradictions.size()),
      areGiven ? kEstimateAnew : remedy));
}

}  // namespace

void doubtCameras(PhotoNames names, const CameraFaults& faults, bool areGiven, StageNotes& notes) {
  const std::string all = fmt::format("{} to {}", names.front(), names.back());
  if (faults.seemsSpherical) {
    notes.doubts.push_back(fmt::format(
        "The cameras do not explain the matches of {}, which may be 360-degree photos: if so, use --lens spherical.",
        all));
  } else if (faults.isLensWrong) {
    notes.doubts.push_back(fmt::format(
        "The cameras explain only {:.0f}% of the matches throughout {}, {}.", 100 * faults.explainedShare, all,
        areGiven ? fmt::format("so they do not fit these photos: {}", kEstimateAnew)
                 : "so their layout or their warp fits none of the lens models, unless the subject moved. Use one "
                   "picture to a file, as shot, without stabilisation or stitching"));
  }
  if (faults.isLensWrong && !areGiven) return;  // which explains any other fault, and more photos would not mend
  doubtPairs(names, faults.contradictions, areGiven, notes);
  if (faults.isUnconverged) {
    notes.doubts.push_back(fmt::format(
        "Bundle adjustment of the cameras of {} did not converge, so the model may be bent: add photos from other "
        "heights and directions, and check any control points and scale bars.",
        all));
  }
  if (faults.focalFactor) {
    notes.doubts.push_back(fmt::format("{} fit a focal length of {:.2f} times the given one better: {}.", all,
                                       *faults.focalFactor, kEstimateAnew));
  }
  if (!faults.misplacedPhotos.empty()) {
    notes.doubts.push_back(fmt::format("The matches place {} elsewhere than the given cameras do: {}.",
                                       listOf(names, {faults.misplacedPhotos.begin(), faults.misplacedPhotos.end()}),
                                       kEstimateAnew));
  }
  if (!faults.weakPhotos.empty()) {
    notes.doubts.push_back(
        fmt::format("Too few points hold the pose of {}, which may be turned or shifted: add photos that overlap it "
                    "widely, or leave it out.",
                    listOf(names, {faults.weakPhotos.begin(), faults.weakPhotos.end()})));
  }
}

void doubtPrecision(PhotoNames names, const SparseModel& cameras, const CameraPrecision& precision, StageNotes& notes) {
  // About three times what real sets with right cameras reach.
  constexpr double kMaxFocalSigma = 0.02;
  constexpr double kMaxRotationSigma = radians(2);
  std::vector<double> focalSigmas;
  std::vector<size_t> loose;
  for (const uint32_t photo : cameras.registeredPhotos()) {
    focalSigmas.push_back(precision.lenses[cameras.shots[photo].lens].fx / cameras.intrinsicsOf(photo).fx);
  }
  for (const auto& [photo, sigma] : precision.rotations) {
    if (sigma > kMaxRotationSigma) loose.push_back(photo);
  }
  if (const double usual = median(focalSigmas); usual > kMaxFocalSigma) {
    notes.doubts.push_back(
        fmt::format("{} to {} fix their focal length only to {:.0f}%, so the model may be stretched: add photos that "
                    "look at the scene from other directions.",
                    names.front(), names.back(), 100 * usual));
  } else if (loose.size() > 1) {
    notes.doubts.push_back(fmt::format(
        "Few points tie the photos round {} to the others, so the model may be bent there: add photos between them.",
        listOf(names, loose)));
  }
}

void doubtDepths(PhotoNames names, const std::vector<double>& conflicts, std::span<const std::string> outvoted,
                 StageNotes& notes) {
  // In percent. Right models of real sets reach 5 as a rule, and far more in a stray view.
  constexpr double kMaxConflict = 12;
  std::vector<size_t> photos;
  for (size_t photo = 0; photo < conflicts.size(); ++photo) {
    if (conflicts[photo] > kMaxConflict || std::ranges::count(outvoted, names[photo]) > 0) photos.push_back(photo);
  }
  if (photos.size() < 3 || 4 * photos.size() < names.size()) return;
  notes.doubts.push_back(
      fmt::format("The depth maps of {} see through those of their neighbours, so surfaces may be doubled: keep the "
                  "subject still, and mask glass, mirrors and bare walls.",
                  listOf(names, photos)));
}

void doubtCompleteness(PhotoNames names, const SparseModel& model, StageNotes& notes) {
  std::vector<size_t> missing;
  for (size_t photo = 0; photo < names.size(); ++photo) {
    if (!model.isRegistered(photo)) missing.push_back(photo);
  }
  if (3 * missing.size() <= names.size()) return;
  notes.doubts.push_back(fmt::format(
      "The model lacks {} of the {} photos ({}), and what only they show: add photos that link them to the rest.",
      missing.size(), names.size(), listOf(names, missing)));
}

}  // namespace resurface
