// The base of every stage. A stage is one file with one class, which
//   declares itself in `static StageType type()`,
//   may give work() that is done item by item, and a productWriter(),
//   sums up in run(), where it also notes its figures and turns an empty result into advice,
// and the line `template StageType describe<TheClass>();`. stage_list.cpp puts it in its place.
#pragma once

#include "gpu/base/error.h"
#include "pipeline/base/stage_names.h"
#include "pipeline/stages/set_size.h"
#include "pipeline/stages/stages.h"
#include "pipeline/store/stored_types.h"

namespace resurface {

// A stage whose caches later stages read. They are set up when first asked for.
template <class Job>
class JobOwner {
 public:
  virtual ~JobOwner() = default;
  virtual Job& job() = 0;
};

// What a stage may reach of its run: what it has declared, which is what its cache key covers.
class StageInputs {
 public:
  StageInputs(Stages& stages, const StageType& type) : stages_(stages), type_(type) {}

  // The result, or the job, of the declared input that has one of this type.
  template <class Result>
  [[nodiscard]] const Result& input() const {
    return stages_.find<Stage<Result>>(type_.inputs).result();
  }
  template <class Job>
  [[nodiscard]] Job& inputJob() const {
    return stages_.find<JobOwner<Job>>(type_.inputs).job();
  }

  // Its own options, or those of a declared input.
  template <class Options>
  [[nodiscard]] Options options() const {
    requireOptions(typeid(Options));
    return stages_.config_.of<Options>();
  }
  // Its own, as the text that a key is made from.
  [[nodiscard]] std::string optionsText() const { return textOfOptions(stages_.config_, type_); }

  // For a stage that reads its measurements, its level and its crop.
  [[nodiscard]] const Project& project() const;
  [[nodiscard]] bool isGivenMesh() const { return type_.reads(stages_.config_).contains(ProjectPart::Mesh); }
  [[nodiscard]] Device device() const { return stages_.workspace_.device; }

  // Every photo of the project, decoded on demand. Only the first stage has not sorted them out yet.
  [[nodiscard]] const DecodedPhotos& allPhotos() const { return stages_.decoded_; }
  // The usable photos: their files, their sizes, and their pixels.
  [[nodiscard]] std::vector<DatasetPhoto> photoFiles() const { return stages_.photos(); }
  [[nodiscard]] std::vector<Vec2<int>> photoSizes() const { return stages_.photoSizes(); }
  [[nodiscard]] Photos photos() const { return stages_.decoded_.of(input<PhotoSet>()); }
  // The same with the subject's masks, for a stage that comes after the cameras.
  [[nodiscard]] Photos photosOfSubject() const { return withMasks(photos(), input<Cameras>().masks); }
  [[nodiscard]] bool hasMaskFiles() const {
    return std::ranges::any_of(photoFiles(), [](const DatasetPhoto& photo) { return !photo.mask.empty(); });
  }

  // For an empty result. The masks, or the options of `suspects`, are named before the photos get the blame.
  [[noreturn]] void failAsEmpty(std::string_view finding, std::initializer_list<std::string_view> suspects,
                                std::string_view remedy) const;
  // The same for a stage that comes after the cameras, if `count` is 0.
  void requireSome(size_t count, std::string_view finding, std::initializer_list<std::string_view> suspects) const;
  // Throws if the given cameras would fit the features under another convention.
  void failIfCamerasAreMixedUp() const;

 protected:
  static Workspace& workspaceOf(Stages& stages) { return stages.workspace_; }

 private:
  void requireOptions(std::type_index options) const;

  Stages& stages_;
  const StageType& type_;
};

template <class Result>
class PipelineStage : public Stage<Result>, public StageInputs {
 public:
  // Writes the products into a folder. It runs behind later stages, so it must own or outlive what it reads.
  using ProductWriter = std::function<void(const Path&)>;

  PipelineStage(Stages& stages, const StageType& type)
      : Stage<Result>(
            workspaceOf(stages), type.name, type.version,
            [this, &type](StageReport& report, const Progress& progress) {
              if (!type.usesGpu) report.device = Device::Cpu;
              return run(report.notes, progress);
            },
            [this] { return work(); }, type.products.files,
            [this](const Held<Result>& result) { return productWriter(result); }),
        StageInputs(stages, type) {}

 protected:
  // Makes the cache's values parts of this stage in the cache.
  template <class T>
  void store(ItemCache<T>& cache) const {
    (*this)(cache);
  }

 private:
  virtual StageWork work() { return {}; }
  virtual Result run(StageNotes& notes, const Progress& progress) = 0;
  virtual ProductWriter productWriter(const Held<Result>& /*result*/) { return {}; }
};

template <class StageClass>
StageType describe() {
  StageType type = StageClass::type();
  type.create = [](Stages& stages, const StageType& listed) -> std::unique_ptr<StageBase> {
    return std::make_unique<StageClass>(stages, listed);
  };
  return type;
}

}  // namespace resurface
