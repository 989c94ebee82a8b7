// Finds the keypoints and descriptors of each photo.
#include <fmt/format.h>

#include <atomic>

#include "gpu/base/digest.h"
#include "pipeline/base/advice.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {

class FeaturesStage : public PipelineStage<FeatureSet> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kFeatures,
        .version = 1,
        .inputs = {stage::kIngest},
        .options = optionsOf<FeatureOptions>(),
        .reads =
            [](const Config& config) {
              return config.features.masks ? ProjectParts{ProjectPart::Masks} : ProjectParts{};
            },
        .steps = [](const Config& /*config*/) { return std::vector<TaskStep>{{"photos"}}; },
        .memory = memory,
        .knobs = {{"features.max_size", [](Config& config) -> int& { return config.features.maxSize; }, 128}},
    };
  }

  void afterLastReader() override { release(); }

 private:
  static StageMemory memory(const SetSize& set, const Config& config, Device /*device*/) {
    return {set.bytesOfAllFeatures(config), set.bytesToDecode(),
            static_cast<double>(featureBytesFor(set.photos, config.features))};
  }

  StageWork work() override {
    if (!photoFeatures_) {
      // A photo whose pixels and settings are unchanged keeps its features, even if other photos were added.
      const auto detect = [this, decoded = photos(), settings = keyFor(optionsText()),
                           earlier = std::make_shared<FeatureSet>(earlierResult().value_or(FeatureSet{}))](size_t i) {
        const auto bytesIn = [](const auto& image) {
          return bytesOf(std::span(image.pixels.data(), image.pixels.size()));
        };
        const auto [colours, mask] = decoded[i];
        uint64_t source = digestOf(bytesIn(*colours), settings + colours->width);
        if (options<FeatureOptions>().masks) source = digestOf(bytesIn(*mask), source);
        const size_t same = std::ranges::find(earlier->sources, source) - earlier->sources.begin();
        if (same < earlier->photos.size()) return PhotoFeatures{earlier->photos[same], source, true};
        return PhotoFeatures{detectFeatures(device(), *colours, *mask, options<FeatureOptions>()), source};
      };
      store(photoFeatures_.emplace("photo", Device::Cpu, photos().size(), detect));
    }
    return {{{"photos", {&*photoFeatures_}, {}, featureBytesFor(photoSizes(), options<FeatureOptions>()), device()}},
            {}};
  }

  FeatureSet run(StageNotes& notes, const Progress& /*progress*/) override {
    const size_t count = photoFeatures_->size();
    FeatureSet set{std::vector<Features>(count), std::vector<uint64_t>(count)};
    std::atomic<size_t> reused = 0;
    std::atomic<size_t> total = 0;
    std::vector<double> counts(count);
    gpu::forEachTask(count, [&](size_t photo) {
      const Held<PhotoFeatures> found = (*photoFeatures_)[photo];
      photoFeatures_->forget(photo);
      set.photos[photo] = found->features;
      set.sources[photo] = found->source;
      reused += found->isReused ? 1 : 0;
      total += found->features.keypoints.size();
      counts[photo] = static_cast<double>(found->features.keypoints.size());
    });
    adviseOnDetail(input<PhotoSet>().names, counts, notes);
    notes.add("features", total.load());
    notes.add("photos_reused", reused.load());
    notes.add("features", counts);
    notes.summary = fmt::format("{} features a photo", total.load() / counts.size());
    return set;
  }

  std::optional<ItemCache<PhotoFeatures>> photoFeatures_;
};

template StageType describe<FeaturesStage>();

}  // namespace resurface
