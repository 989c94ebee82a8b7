#include "pipeline/alignment/subject.h"

#include <fmt/core.h>

#include "datasets/photos/mask_file.h"
#include "densify/subject/subject_masks.h"
#include "geometry/model/model_parts.h"
#include "geometry/model/photo_groups.h"
#include "pipeline/base/advice.h"

namespace resurface {
namespace {

// A pass that shares nothing with the others, not even its support, has a model of its own until it is masked.
std::vector<SparseModel> modelsApartFrom(Device device, const SparseModel& model, const PhotoSet& set,
                                         const MatchedPhotos& input, SfmOptions options) {
  options.bridge = false;
  std::vector<SparseModel> models;
  for (const std::vector<uint32_t>& group : groupsOutside(model, input.pairs)) {
    std::vector<ViewPair> pairs;
    std::ranges::copy_if(input.pairs, std::back_inserter(pairs), [&](const ViewPair& pair) {
      return std::ranges::binary_search(group, pair.first) && std::ranges::binary_search(group, pair.second);
    });
    models.push_back(
        estimateCameras(device, set.start, {input.photos, input.features, pairs, input.matchOptions}, options).model);
  }
  return models;
}

}  // namespace

std::vector<RunLengthMask> ownMasksOf(const PhotoSet& set, std::span<const DatasetPhoto> files) {
  std::vector<RunLengthMask> masks(files.size());
  gpu::forEachTask(files.size(), [&](size_t photo) {
    DatasetPhoto file = files[photo];
    if (file.mask.empty()) return;
    file.defersMask = false;
    LoadedPhoto loaded = loadPhoto(file);
    applyCorrection(set, photo, loaded);
    masks[photo] = RunLengthMask::of(loaded.mask);
  });
  return masks;
}

std::vector<RunLengthMask> completeMasks(Device device, const PhotoSet& set, const SparseModel& model,
                                         const Photos& photos, std::vector<RunLengthMask> ownMasks, StageNotes& notes) {
  const auto hasMask = [&](uint32_t photo) { return ownMasks[photo].width > 0; };
  if (std::ranges::all_of(model.registeredPhotos(), hasMask) || propagateMasks(device, model, photos, ownMasks))
    return ownMasks;
  notes.doubts.push_back(fmt::format(
      "No surface lies within all the masks, so the others of {} to {} keep their background: outline the same thing, "
      "whole, in each mask, and in photos that have a camera.",
      set.names.front(), set.names.back()));
  return ownMasks;
}

FoundObject findObject(Device device, const PhotoSet& set, const MatchedPhotos& input, const SfmOptions& options,
                       std::span<const RunLengthMask> ownMasks, Mapping& mapping, StageNotes& notes,
                       const Progress& progress) {
  const SparseModel& model = mapping.model;
  FoundObject found{std::vector<RunLengthMask>(set.names.size()), {}, {}};
  const auto maskPassesOf = [&](const SparseModel& solved) {
    for (const Pass& pass : findPasses(solved)) {
      if (maskObject(device, solved, pass, input.photos, found.masks)) found.passes.push_back(pass.photos);
    }
  };
  maskPassesOf(model);
  if (!set.hasCameras()) std::ranges::for_each(modelsApartFrom(device, model, set, input, options), maskPassesOf);
  if (found.passes.empty()) {
    notes.doubts.push_back(fmt::format(
        "No object stands where {} to {} look, so the whole scene is kept: go round the object with it in the middle "
        "of each photo, or give --masks.",
        set.names.front(), set.names.back()));
    return {{ownMasks.begin(), ownMasks.end()}, {}, {}};
  }
  for (size_t photo = 0; photo < set.names.size(); ++photo) {
    if (ownMasks[photo].width > 0) found.masks[photo] = ownMasks[photo];
  }
  std::ranges::sort(found.passes);
  MaskedPasses passes{std::vector<int>(set.names.size(), -1), found.masks};
  std::vector<double> numbers(set.names.size(), NAN);
  for (int pass = 0; pass < std::ssize(found.passes); ++pass) {
    for (const uint32_t photo : found.passes[pass]) numbers[photo] = 1 + (passes.passOfPhoto[photo] = pass);
  }
  notes.add("passes", found.passes.size());
  notes.add("pass", numbers);
  if (found.passes.size() == 1 || set.hasCameras()) return found;

  found.pairs = matchAcrossPasses(device, set.start, input, passes);
  const MatchedPhotos masked{withMasks(input.photos, found.masks), input.features, *found.pairs, input.matchOptions,
                             std::bind_front(&MaskedPasses::mayMatch, &passes)};
  mapping = estimateCameras(device, set.start, masked, options, progressWithin(progress, 40, 100));
  return found;
}

void doubtIfTurnedOver(const PhotoSet& set, const SparseModel& model, StageNotes& notes) {
  const std::vector<Pass> passes = findPasses(model);
  if (passes.size() < 2 || !showsTurning(model, passes[0], passes[1])) return;
  notes.doubts.push_back(fmt::format(
      "The object lies one way on its support in {}, and another in {}, so it or the support is doubled: use --subject "
      "object.",
      listOf(set.names, {passes[0].photos.begin(), passes[0].photos.end()}),
      listOf(set.names, {passes[1].photos.begin(), passes[1].photos.end()})));
}

bool standOnSupport(const FoundObject& object, SparseModel& model) {
  for (const std::vector<uint32_t>& pass : object.passes) {
    const SparseModel part = partOf(model, pass);
    if (part.points.empty()) continue;
    const Stand stand = findStand(part);
    // The supports of other passes are no part of the object, which is what gets centred.
    std::vector<Vec3d> points;
    for (const SparsePoint& point : model.points) {
      const auto isOnObject = [&](const Observation& seen) { return object.masks[seen.photo].keeps(seen.pixel); };
      if (std::ranges::all_of(point.track, isOnObject)) points.push_back(point.position);
    }
    transform(model, centringOn(stand, points));
    return stand.support.has_value();
  }
  return false;
}

void writeMasks(const Path& folder, const PhotoSet& set, std::span<const RunLengthMask> masks) {
  std::filesystem::remove_all(folder / "masks");
  gpu::forEachTask(masks.size(), [&](size_t photo) {
    if (masks[photo].width > 0) writeFile(savedMaskPath(folder, set.names[photo]), encodePng(masks[photo].decoded()));
  });
}

}  // namespace resurface
