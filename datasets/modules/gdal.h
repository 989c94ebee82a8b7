// The functions of GDAL that we call.
#pragma once

#include <cpl_error.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <gdal_frmts.h>

#include "datasets/io/module.h"

namespace resurface {

struct GdalFunctions {
  RS_IMPORT(CPLGetErrorHandlerUserData);
  RS_IMPORT(CPLPopErrorHandler);
  RS_IMPORT(CPLPushErrorHandlerEx);
  RS_IMPORT(GDALBuildOverviews);
  RS_IMPORT(GDALClose);
  RS_IMPORT(GDALCreate);
  RS_IMPORT(GDALGetDriverByName);
  RS_IMPORT(GDALGetOverview);
  RS_IMPORT(GDALGetRasterBand);
  RS_IMPORT(GDALRegister_GTiff);
  RS_IMPORT(GDALSetGeoTransform);
  RS_IMPORT(GDALSetMetadataItem);
  RS_IMPORT(GDALSetProjection);
  RS_IMPORT(GDALSetRasterNoDataValue);
  RS_IMPORT(GDALSetRasterUnitType);
  RS_IMPORT(GDALWriteBlock);
  RS_IMPORT(VSIAllocFilesystemPluginCallbacksStruct);
  RS_IMPORT(VSIFreeFilesystemPluginCallbacksStruct);
  RS_IMPORT(VSIInstallPluginHandler);
};

inline const GdalFunctions& libGdal() {
  static const auto& kFunctions = loadModule<GdalFunctions>("gdal", "a GeoTIFF");
  return kFunctions;
}

}  // namespace resurface
