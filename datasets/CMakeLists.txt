resurface_library(datasets
  PUBLIC resurface::geometry
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json opencv_base PkgConfig::geographiclib PkgConfig::lzf PkgConfig::jpeg
          PkgConfig::lcms PkgConfig::png PkgConfig::pugixml PkgConfig::zip PkgConfig::zlib
          lazy::gdal lazy::heif lazy::imgcodecs lazy::proj lazy::raw)
if(LASZIP_INCLUDE AND LASZIP)
  set_source_files_properties(clouds/laz.cpp PROPERTIES COMPILE_DEFINITIONS RESURFACE_LASZIP="${LASZIP}"
                              COMPILE_OPTIONS -idirafter${LASZIP_INCLUDE})
endif()
