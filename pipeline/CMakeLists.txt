resurface_library(pipeline
  SOURCES archive.cpp camera_stages.cpp config.cpp console.cpp cut_tools.cpp dense_stages.cpp image_tools.cpp ingest.cpp
          report.cpp run.cpp stage.cpp stages.cpp vote_input.cpp vote_tool.cpp
  PUBLIC resurface::datasets resurface::densify resurface::matching
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
