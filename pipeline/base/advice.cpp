#include "pipeline/base/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "geometry/disjoint_sets.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr size_t kMaxNamed = 8;
constexpr size_t kMaxGroupsNamed = 5;

template <class Test>
std::vector<size_t> photosWhere(const std::vector<double>& values, const Test& test) {
  std::vector<size_t> photos;
  for (size_t i = 0; i < values.size(); ++i) {
    if (test(values[i])) photos.push_back(i);
  }
  return photos;
}

size_t strengthOf(const ViewPair& pair) { return pair.matches.empty() ? pair.bandMatches.size() : pair.matches.size(); }

// Names follow the order of shooting, so the gap lies between the two that are nearest by name.
std::pair<size_t, size_t> gapBetween(const std::vector<size_t>& group, const std::vector<size_t>& main) {
  std::pair<size_t, size_t> gap{0, SIZE_MAX};
  for (const size_t a : group) {
    for (const size_t b : main) {
      if (greater(a, b) - lesser(a, b) < gap.second - gap.first) gap = {lesser(a, b), greater(a, b)};
    }
  }
  return gap;
}

}  // namespace

std::string listOf(PhotoNames names, const std::vector<size_t>& photos) {
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(photos.size(), kMaxNamed); ++i) shown.push_back(names[photos[i]]);
  const size_t more = photos.size() - shown.size();
  return fmt::format("{}{}", fmt::join(shown, ", "), more == 0 ? "" : fmt::format(" and {} more", more));
}

void adviseOnBlur(PhotoNames names, const std::vector<double>& sharpness, StageNotes& notes) {
  std::vector<double> known;
  std::ranges::copy_if(sharpness, std::back_inserter(known), [](double value) { return std::isfinite(value); });
  if (known.empty()) return;
  const double limit = clampTo(0.3 * quantile(known, 0.9), 0.04, 0.1);
  const std::vector<size_t> blurred = photosWhere(sharpness, [&](double value) { return value < limit; });
  if (blurred.empty()) return;
  notes.advice.push_back(fmt::format(
      "Blurred photos, {} of {}: {}. Take them again in focus, with a steadier camera or a shorter exposure.",
      blurred.size(), names.size(), listOf(names, blurred)));
}

void adviseOnDetail(PhotoNames names, const std::vector<double>& featureCounts, StageNotes& notes) {
  const std::vector<size_t> blank = photosWhere(featureCounts, [](double count) { return count < kFewFeatures; });
  if (blank.empty()) return;
  notes.advice.push_back(
      fmt::format("Almost no detail in {}. Keep something textured and well lit in the frame, and outside any mask.",
                  listOf(names, blank)));
}

void adviseOnOverlap(PhotoNames names, std::span<const ViewPair> pairs, StageNotes& notes) {
  constexpr std::string_view kRemedy =
      "Add photos between them, each sharing about two thirds of its view with the next.";
  std::vector<const ViewPair*> strongestFirst;
  for (const ViewPair& pair : pairs) strongestFirst.push_back(&pair);
  std::ranges::stable_sort(strongestFirst, std::greater{}, [](const ViewPair* pair) { return strengthOf(*pair); });
  DisjointSets sets(names.size());
  std::vector<const ViewPair*> tree;
  std::ranges::copy_if(strongestFirst, std::back_inserter(tree),
                       [&](const ViewPair* pair) { return sets.join(pair->first, pair->second); });
  if (tree.empty()) {
    notes.advice.push_back(
        fmt::format("Too little overlap: no two photos share enough of a view, not even {} and {}. {}", names[0],
                    names[1], kRemedy));
    return;
  }
  std::map<uint32_t, std::vector<size_t>> groups;
  for (size_t photo = 0; photo < names.size(); ++photo) groups[sets.rootOf(photo)].push_back(photo);
  const uint32_t largest = sets.largest();
  size_t named = 0;
  for (const auto& [root, group] : groups) {
    if (root == largest || ++named > kMaxGroupsNamed) continue;
    const auto [first, second] = gapBetween(group, groups.at(largest));
    const std::string subject = group.size() == 1
                                    ? names[group[0]]
                                    : fmt::format("A group of {} photos ({})", group.size(), listOf(names, group));
    notes.advice.push_back(
        fmt::format("{} did not connect to the rest: there is too little overlap between {} and {}. {}", subject,
                    names[first], names[second], kRemedy));
  }
  std::erase_if(tree, [&](const ViewPair* pair) { return sets.rootOf(pair->first) != largest; });
  const ViewPair& weakest = *tree.back();
  if (strengthOf(weakest) < 60 && 5 * strengthOf(weakest) < strengthOf(*tree[tree.size() / 2])) {
    notes.advice.push_back(
        fmt::format("Too little overlap between {} and {}: their {} matches are the best link across that gap. {}",
                    names[weakest.first], names[weakest.second], strengthOf(weakest), kRemedy));
  }
}

std::string unseenSideOf(const Vec3d& direction, const Vec3d& up, const std::string& opposite) {
  if (norm(direction) < 0.25)
    return "that is in its hollows, or on opposite sides. Add photos that look into them, from above and from low down";
  const double rise = dot(normalized(direction), up);
  if (rise < -0.7) return "that is its underside. Add photos from lower down, or turn it over and go round it again";
  if (rise > 0.7) return "that is its top. Add a ring of photos from above";
  return fmt::format("that is the side opposite {}. Go on round it, with a photo every 15 degrees", opposite);
}

void adviseOnParallax(const SparseModel& model, StageNotes& notes) {
  constexpr std::string_view kRemedy = "Step sideways between photos, by about a tenth of the distance to the subject.";
  if (model.points.empty()) {
    notes.advice.push_back(fmt::format("No parallax: the camera turned on the spot, or hardly moved. {}", kRemedy));
    return;
  }
  std::vector<double> angles;
  constexpr size_t kSample = 10000;
  for (size_t i = 0; i < model.points.size(); i += model.points.size() / kSample + 1) {
    const SparsePoint& point = model.points[i];
    const auto rayTo = [&](const Observation& seen) { return model.camera(seen.photo).pose.centre - point.position; };
    double widest = 0;
    for (const Observation& seen : point.track)
      widest = greater(widest, angleBetween(rayTo(point.track[0]), rayTo(seen)));
    angles.push_back(widest / radians(1));
  }
  if (const double usual = median(angles); usual < 3) {
    notes.advice.push_back(
        fmt::format("Little parallax: a point is usually seen from only {:.1f} degrees apart, so depths are rough. {}",
                    usual, kRemedy));
  }
}

}  // namespace resurface
