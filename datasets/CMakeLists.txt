resurface_library(datasets
  PUBLIC resurface::geometry
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json opencv PkgConfig::geographiclib PkgConfig::lzf PkgConfig::heif
          PkgConfig::jpeg PkgConfig::lcms PkgConfig::raw PkgConfig::tinygltf PkgConfig::zip PkgConfig::zlib
          PkgConfig::gdal PkgConfig::proj ${CMAKE_DL_LIBS})
if(LASZIP_INCLUDE AND LASZIP)
  set_source_files_properties(clouds/laz.cpp PROPERTIES COMPILE_DEFINITIONS RESURFACE_LASZIP="${LASZIP}"
                              COMPILE_OPTIONS -idirafter${LASZIP_INCLUDE})
endif()
