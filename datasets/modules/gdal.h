// The functions of GDAL that we call.
#pragma once

#include <cpl_error.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <gdal_alg.h>
#include <gdal_frmts.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include "datasets/io/module.h"

namespace resurface {

struct GdalFunctions {
  RS_IMPORT(CPLGetErrorHandlerUserData);
  RS_IMPORT(CPLPopErrorHandler);
  RS_IMPORT(CPLPushErrorHandlerEx);
  RS_IMPORT(GDALAllRegister);
  RS_IMPORT(GDALBuildOverviews);
  RS_IMPORT(GDALClose);
  RS_IMPORT(GDALCreate);
  RS_IMPORT(GDALCreateCopy);
  RS_IMPORT(GDALDatasetCommitTransaction);
  RS_IMPORT(GDALDatasetCreateLayer);
  RS_IMPORT(GDALDatasetGetLayer);
  RS_IMPORT(GDALDatasetGetLayerCount);
  RS_IMPORT(GDALDatasetStartTransaction);
  RS_IMPORT(GDALFlushCache);
  RS_IMPORT(GDALGetDriverByName);
  RS_IMPORT(GDALGetOverview);
  RS_IMPORT(GDALGetRasterBand);
  RS_IMPORT(GDALOpenEx);
  RS_IMPORT(GDALSetCacheMax64);
  RS_IMPORT(GDALSetGeoTransform);
  RS_IMPORT(GDALSetMetadataItem);
  RS_IMPORT(GDALSetProjection);
  RS_IMPORT(GDALSetRasterNoDataValue);
  RS_IMPORT(GDALSetRasterUnitType);
  RS_IMPORT(GDALWriteBlock);
  RS_IMPORT(GDAL_CG_Create);
  RS_IMPORT(GDAL_CG_Destroy);
  RS_IMPORT(GDAL_CG_FeedLine);
  RS_IMPORT(OCTDestroyCoordinateTransformation);
  RS_IMPORT(OCTNewCoordinateTransformation);
  RS_IMPORT(OCTTransform);
  RS_IMPORT(OGR_F_Create);
  RS_IMPORT(OGR_F_Destroy);
  RS_IMPORT(OGR_F_GetFieldAsString);
  RS_IMPORT(OGR_F_GetFieldIndex);
  RS_IMPORT(OGR_F_GetGeometryRef);
  RS_IMPORT(OGR_F_SetFieldDouble);
  RS_IMPORT(OGR_F_SetFieldInteger);
  RS_IMPORT(OGR_F_SetFieldString);
  RS_IMPORT(OGR_F_SetGeometryDirectly);
  RS_IMPORT(OGR_Fld_Create);
  RS_IMPORT(OGR_Fld_Destroy);
  RS_IMPORT(OGR_G_AddPoint);
  RS_IMPORT(OGR_G_CreateGeometry);
  RS_IMPORT(OGR_G_DestroyGeometry);
  RS_IMPORT(OGR_G_GetGeometryCount);
  RS_IMPORT(OGR_G_GetGeometryRef);
  RS_IMPORT(OGR_G_GetLinearGeometry);
  RS_IMPORT(OGR_G_GetPointCount);
  RS_IMPORT(OGR_G_GetX);
  RS_IMPORT(OGR_G_GetY);
  RS_IMPORT(OGR_L_CreateFeature);
  RS_IMPORT(OGR_L_CreateField);
  RS_IMPORT(OGR_L_GetLayerDefn);
  RS_IMPORT(OGR_L_GetNextFeature);
  RS_IMPORT(OGR_L_GetSpatialRef);
  RS_IMPORT(OSRClone);
  RS_IMPORT(OSRDestroySpatialReference);
  RS_IMPORT(OSRGetName);
  RS_IMPORT(OSRIsGeographic);
  RS_IMPORT(OSRIsProjected);
  RS_IMPORT(OSRNewSpatialReference);
  RS_IMPORT(OSRSetAxisMappingStrategy);
  RS_IMPORT(OSRSetFromUserInput);
  RS_IMPORT(VSIGetMemFileBuffer);
  RS_IMPORT(VSIUnlink);
  RS_IMPORT(VSIAllocFilesystemPluginCallbacksStruct);
  RS_IMPORT(VSIFreeFilesystemPluginCallbacksStruct);
  RS_IMPORT(VSIInstallPluginHandler);
};

inline const GdalFunctions& libGdal() {
  static const auto& kFunctions = loadModule<GdalFunctions>("gdal", "a map");
  return kFunctions;
}

}  // namespace resurface
