resurface_library(datasets
  PUBLIC resurface::geometry
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json opencv PkgConfig::geographiclib PkgConfig::lzf PkgConfig::heif
          PkgConfig::jpeg PkgConfig::lcms PkgConfig::raw PkgConfig::tinygltf PkgConfig::zip PkgConfig::zlib)
