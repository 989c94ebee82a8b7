#include "matching/sfm/core.h"

#include "geometry/model/pair_agreement.h"
#include "geometry/solvers/focal_length.h"
#include "matching/sfm/lens_groups.h"
#include "matching/sfm/seed_pair.h"

namespace resurface {
namespace {

constexpr size_t kCorePhotos = 10;
constexpr int kCoreRounds = 3;  // in a video, the first round's many frames span little
// Of the matches between neighbours. Right cameras explain more.
constexpr double kTrustedShare = 0.93;

struct Core {
  Growth growth;
  const ViewPair* seed;
  ModelFit fit;

  [[nodiscard]] const SparseModel& cameras() const { return growth.model.cameras(); }
  [[nodiscard]] size_t size() const { return lesser(cameras().registeredPhotos().size(), kCorePhotos); }
};

class CoreSearch {
 public:
  CoreSearch(const SparseModel& tagged, const ViewGraph& graph, const TrackSample& sample)
      : tagged_(tagged), graph_(graph), sample_(sample) {}

  // With `photos`, those and no others.
  [[nodiscard]] Core grown(SparseModel cameras, const SeedPair& seed, std::span<const uint32_t> photos = {}) const {
    const uint32_t first = seed.pair->first;
    const uint32_t second = seed.pair->second;
    cameras.shots[first].pose = Pose{};
    cameras.shots[second].pose = Pose::fromTranslation(seed.pose.rotation, seed.pose.translation);
    std::vector<PhotoEntry> entries(cameras.shots.size());
    entries[first] = {Entry::Seed, second, static_cast<uint32_t>(seed.pair->matches.size())};
    entries[second] = {Entry::Seed, first, entries[first].inliers};
    Growth growth(GrowingModel(std::move(cameras), sample_), tagged_, graph_, std::move(entries));
    growth.model.triangulate(sample_.seenIn(first), 2);
    // Two photos say little about a lens.
    growth.model.adjust({.refineFocalLength = false, .refineDistortion = false}, 2);
    growth.allowOnly(photos);
    for (int round = 0;
         !photos.empty() || round < kCoreRounds || growth.model.cameras().registeredPhotos().size() < kCorePhotos;
         ++round) {
      if (!growth.addRound()) break;
    }
    growth.allowOnly({});
    growth.model.settle({3, 1});
    if (seemsZoomed(growth.model.withPoints())) {
      splitLenses(growth.model.cameras());
      growth.model.settle({8, 3, 1});
    }
    ModelFit fit(growth.model.cameras(), graph_);
    return {std::move(growth), seed.pair, std::move(fit)};
  }

  // A pair over flat ground has two poses that fit, and only further photos show the wrong one.
  [[nodiscard]] std::optional<Core> fromBestSeed(const SparseModel& lenses, std::span<const uint32_t> photos) const {
    constexpr size_t kMaxSeeds = 4;
    const auto meritOf = [](const Core& core) {
      return static_cast<double>(core.size()) * usualShareExplained(core.fit.pairs);
    };
    const double enough = static_cast<double>(lesser(photos.size(), kCorePhotos)) * kTrustedShare;
    std::optional<Core> best;
    const std::vector<SeedPair> seeds = findSeeds(lenses, graph_, sample_, photos);
    for (size_t i = 0; i < lesser(seeds.size(), kMaxSeeds) && !(best && meritOf(*best) >= enough); ++i) {
      Core core = grown(lenses, seeds[i]);
      if (!best || meritOf(core) > meritOf(*best)) best = std::move(core);
    }
    return best;
  }

  // The same photos from other lenses.
  [[nodiscard]] std::optional<Core> rivalOf(const Core& core, const SparseModel& lenses) const {
    const std::optional<SeedPair> seed = seedFrom(lenses, graph_, *core.seed);
    if (!seed) return std::nullopt;
    return grown(lenses, *seed,
                 core.size() == kCorePhotos ? core.cameras().registeredPhotos() : std::vector<uint32_t>());
  }

 private:
  const SparseModel& tagged_;
  const ViewGraph& graph_;
  const TrackSample& sample_;
};

// A wide lens with strong barrel distortion may be a fisheye, and so may one that leaves pairs unexplained.
bool mayBeFisheye(const Core& core) {
  return std::ranges::any_of(core.cameras().registeredPhotos(), [&](uint32_t photo) {
    const Lens& lens = core.cameras().lenses[core.cameras().shots[photo].lens];
    const Intrinsics& found = lens.intrinsics;
    const bool isWide = found.focal() < 0.6 * found.longerSide() && found.distortion.k1 < -0.05;
    return lens.source != Lens::Source::Given && !found.isWide() &&
           (isWide || usualShareExplained(core.fit.pairs) < kTrustedShare);
  });
}

SparseModel withFisheyes(SparseModel start) {
  for (Lens& lens : start.lenses) {
    if (lens.source != Lens::Source::Given) lens = guessedFisheye(lens.intrinsics.width, lens.intrinsics.height);
  }
  return start;
}

bool seesVeryWidely(const Core& core) {
  constexpr double kWidestOrdinary = radians(55);  // from the axis to a corner
  return std::ranges::any_of(core.cameras().registeredPhotos(), [&](uint32_t photo) {
    return angleBetween(core.cameras().intrinsicsOf(photo).bearing({0, 0}).direction, Vec3d{0, 0, 1}) > kWidestOrdinary;
  });
}

SparseModel withFocalLengthsOf(const Core& core, SparseModel start) {
  for (const uint32_t photo : core.cameras().registeredPhotos()) {
    Lens& lens = start.lenses[start.shots[photo].lens];
    if (lens.source != Lens::Source::Given)
      lens = {
          Intrinsics::centred(lens.intrinsics.width, lens.intrinsics.height, core.cameras().intrinsicsOf(photo).fx)};
  }
  return start;
}

}  // namespace

std::optional<Growth> growCore(const SparseModel& tagged, const ViewGraph& graph, const TrackSample& sample,
                               std::span<const uint32_t> photos, bool triesFisheye) {
  SparseModel estimated = tagged;
  estimateFocalLengths(estimated, graph);
  SparseModel byExif = estimated;
  for (size_t i = 0; i < tagged.lenses.size(); ++i) {
    if (tagged.lenses[i].source == Lens::Source::Exif) byExif.lenses[i] = tagged.lenses[i];
  }
  const CoreSearch search(tagged, graph, sample);
  std::optional<Core> best = search.fromBestSeed(byExif, photos);
  if (!best) return std::nullopt;
  // The simpler lens wins a tie.
  const auto challenge = [&](const SparseModel& lenses) {
    std::optional<Core> rival = search.rivalOf(*best, lenses);
    const bool wins = rival && rival->fit.beats(best->fit);
    if (wins) best = std::move(rival);
    return wins;
  };
  if (!std::ranges::equal(estimated.lenses, tagged.lenses, {}, &Lens::source, &Lens::source)) challenge(estimated);
  if (triesFisheye && mayBeFisheye(*best) && challenge(withFisheyes(tagged))) {
    // A fisheye can mimic an ordinary lens, and may have won only by starting nearer to the focal length.
    std::optional<Core> ordinary = search.rivalOf(*best, withFocalLengthsOf(*best, tagged));
    if (ordinary && (!seesVeryWidely(*best) || !best->fit.beats(ordinary->fit))) best = std::move(ordinary);
  }
  return std::move(best->growth);
}

}  // namespace resurface
