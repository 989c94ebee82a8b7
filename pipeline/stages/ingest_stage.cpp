// Decodes and checks the photos, and settles their lenses.
#include "pipeline/input/ingest.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {

class IngestStage : public PipelineStage<PhotoSet> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kIngest,
        .version = 8,
        .options = optionsOf<IngestOptions>(),
        .usesGpu = false,
    };
  }

 private:
  PhotoSet run(StageNotes& notes, const Progress& progress) override {
    return ingest(allPhotos(), options<IngestOptions>(), notes, progress);
  }
};

template StageType describe<IngestStage>();

}  // namespace resurface
