// The ingest stage: decodes and checks the photos, and settles what those of one camera share.
#pragma once

#include "gpu/tasks.h"
#include "pipeline/decoded_photos.h"
#include "pipeline/ingest_options.h"
#include "pipeline/input_digests.h"
#include "pipeline/report.h"

namespace resurface {

PhotoSet ingest(const DecodedPhotos& decoded, StageNotes& notes, const Progress& progress);
PhotoSet ingest(const DecodedPhotos& decoded, const IngestOptions& options, StageNotes& notes,
                const Progress& progress);

}  // namespace resurface
