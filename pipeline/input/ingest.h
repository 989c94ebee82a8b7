// The ingest stage: decodes and checks the photos, and settles what those of one camera share.
#pragma once

#include "gpu/launch/tasks.h"
#include "pipeline/base/stage_notes.h"
#include "pipeline/input/decoded_photos.h"
#include "pipeline/input/ingest_options.h"
#include "pipeline/input/input_digests.h"

namespace resurface {

PhotoSet ingest(const DecodedPhotos& decoded, const IngestOptions& options, StageNotes& notes,
                const Progress& progress);

}  // namespace resurface
