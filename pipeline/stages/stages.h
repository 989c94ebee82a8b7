// The stages of one run, made from the list in its Config.
#pragma once

#include "pipeline/input/decoded_photos.h"
#include "pipeline/stages/config.h"
#include "pipeline/store/stage.h"

namespace resurface {

class Stages {
 public:
  // Throws unless each stage has a name of its own, and comes after its inputs.
  Stages(Workspace& workspace, const Project& project, const Config& config);
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;
  ~Stages();

  StageBase& at(size_t position) { return *stages_.at(position); }

  // The usable photos.
  std::vector<DatasetPhoto> photos();
  std::vector<Vec2<int>> photoSizes();

  // A key for each stage, from its options, its inputs and what it reads of the project. Reads every photo whose digest
  // was not noted.
  [[nodiscard]] std::vector<uint64_t> keys() const;

  // Frees what no stage after this one reads.
  void releaseAfter(std::string_view stage);

  template <class Result>
  const Result& resultOf(std::string_view stage) {
    return find<Stage<Result>>({&stage, 1}).result();
  }

  // The last of the named stages that is a Wanted. Throws if none is.
  template <class Wanted>
  Wanted& find(std::span<const std::string_view> names) {
    for (size_t i = names.size(); i-- > 0;) {
      if (auto* found = dynamic_cast<Wanted*>(&at(positionIn(config_.stages, names[i])))) return *found;
    }
    throw std::logic_error("a stage reads from one that is not among its inputs");
  }

 private:
  // A stage reaches these only through its declared inputs.
  friend class StageInputs;

  Workspace& workspace_;
  const Project& project_;
  const Config& config_;
  DecodedPhotos decoded_;
  std::vector<std::unique_ptr<StageBase>> stages_;
};

}  // namespace resurface
