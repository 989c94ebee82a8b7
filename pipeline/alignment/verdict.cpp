#include "pipeline/alignment/verdict.h"

#include <fmt/format.h>

#include <set>

namespace resurface {
namespace {

constexpr std::string_view kEstimateAnew = "correct the cameras, or use --ignore-calibration";

void doubtPairs(PhotoNames names, std::span<const PairAgreement> contradictions, bool areGiven, StageNotes& notes) {
  if (contradictions.empty()) return;
  const PairAgreement& worst = contradictions.front();
  std::set<size_t> others;
  for (const PairAgreement& pair : contradictions) others.insert({pair.first, pair.second});
  others.erase(worst.first);
  others.erase(worst.second);
  notes.doubts.push_back(fmt::format(
      "{} and {} match well, but their cameras explain only {:.0f} of their {:.0f} matches{}, so a photo is misplaced "
      "or a part is bent or doubled: {}.",
      names[worst.first], names[worst.second], worst.explained, worst.matches,
      others.empty() ? "" : fmt::format(" (likewise {})", listOf(names, {others.begin(), others.end()})),
      areGiven ? kEstimateAnew : "add photos between them, and mask what moves or repeats"));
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
                 : "as if the subject had moved or the photos were warped: keep it still, and use the photos as shot"));
  }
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

void doubtDepths(PhotoNames names, const std::vector<double>& conflicts, StageNotes& notes) {
  // In percent. Right models of real sets reach 5 as a rule, and far more in a stray view.
  constexpr double kMaxConflict = 12;
  std::vector<size_t> photos;
  for (size_t photo = 0; photo < conflicts.size(); ++photo) {
    if (conflicts[photo] > kMaxConflict) photos.push_back(photo);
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
