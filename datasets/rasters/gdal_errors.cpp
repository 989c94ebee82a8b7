#include "datasets/rasters/gdal_errors.h"

#include <mutex>

#include "datasets/modules/gdal.h"

namespace resurface {
namespace {

void noteError(CPLErr severity, CPLErrorNum /*number*/, const char* message) {
  std::string& first = *static_cast<std::string*>(libGdal().CPLGetErrorHandlerUserData());
  if (severity >= CE_Failure && first.empty()) first = message;
}

}  // namespace

GdalErrors::GdalErrors() {
  static std::once_flag registered;
  libGdal().CPLPushErrorHandlerEx(noteError, &first_);
  std::call_once(registered, libGdal().GDALAllRegister);
  first_.clear();  // a driver that we do not use may have failed to load
}

GdalErrors::~GdalErrors() { libGdal().CPLPopErrorHandler(); }

}  // namespace resurface
