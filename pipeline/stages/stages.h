// The stages of one run, made from the list in its Config.
#pragma once

#include "pipeline/input/decoded_photos.h"
#include "pipeline/report/preview.h"
#include "pipeline/stages/config.h"
#include "pipeline/store/stage.h"

namespace resurface {

class Stages {
 public:
  // Throws unless each stage has a name of its own, and comes after its inputs.
  Stages(Workspace& workspace, const Dataset& dataset, const Config& config);
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;
  ~Stages();

  StageBase& at(size_t position) { return *stages_.at(position); }

  // The usable photos.
  std::vector<DatasetPhoto> photos();
  std::vector<Vec2<int>> photoSizes();

  // Of the finest result among those that `report` lists.
  Preview preview(const RunReport& report);

  // Frees what no stage after this one reads.
  void releaseAfter(std::string_view stage);

  // What the stages share.
  [[nodiscard]] Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const DecodedPhotos& decoded() const { return decoded_; }
  // Throws unless a stage has set it.
  [[nodiscard]] WorldFrame frame() const;

  // The last of the named stages that is a Wanted. Throws if none is.
  template <class Wanted>
  Wanted& find(std::span<const std::string_view> names) {
    for (size_t i = names.size(); i-- > 0;) {
      if (auto* found = dynamic_cast<Wanted*>(&at(positionIn(config_.stages, names[i])))) return *found;
    }
    throw std::logic_error("a stage reads from one that is not among its inputs");
  }

 private:
  Workspace& workspace_;
  const Config& config_;
  DecodedPhotos decoded_;
  std::vector<std::unique_ptr<StageBase>> stages_;
};

}  // namespace resurface
