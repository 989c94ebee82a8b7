// Finds the keypoints and descriptors of each photo.
#include <fmt/format.h>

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
    FeatureSet set;
    size_t reused = 0;
    size_t total = 0;
    std::vector<double> counts;
    for (size_t photo = 0; photo < photoFeatures_->size(); ++photo) {
      const Held<PhotoFeatures> found = (*photoFeatures_)[photo];
      photoFeatures_->forget(photo);
      set.photos.push_back(found->features);
      set.sources.push_back(found->source);
      reused += found->isReused ? 1 : 0;
      total += found->features.keypoints.size();
      counts.push_back(static_cast<double>(found->features.keypoints.size()));
    }
    adviseOnDetail(input<PhotoSet>().names, counts, notes);
    notes.add("features", total);
    notes.add("photos_reused", reused);
    notes.add("features", counts);
    notes.summary = fmt::format("{} features a photo", total / counts.size());
    return set;
  }

  std::optional<ItemCache<PhotoFeatures>> photoFeatures_;
};

template StageType describe<FeaturesStage>();

}  // namespace resurface
