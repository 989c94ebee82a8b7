// Ownership of GDAL's objects. Only for this folder.
#pragma once

#include <memory>

#include "datasets/modules/gdal.h"

namespace resurface {

// GDAL's handles are all void pointers, so each takes its own deleter.
using OgrOwned = std::unique_ptr<void, void (*)(void*)>;

inline OgrOwned ownedDataset(GDALDatasetH dataset) {
  return {dataset, [](void* open) { libGdal().GDALClose(open); }};
}

// With x east, as everywhere here. Null for an empty definition.
inline OgrOwned spatialReferenceOf(const std::string& definition) {
  OgrOwned reference(definition.empty() ? nullptr : libGdal().OSRNewSpatialReference(nullptr),
                     libGdal().OSRDestroySpatialReference);
  if (!reference) return reference;
  libGdal().OSRSetFromUserInput(reference.get(), definition.c_str());
  libGdal().OSRSetAxisMappingStrategy(reference.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return reference;
}

}  // namespace resurface
