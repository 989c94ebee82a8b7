// `resurface export`: a run's result in another program's format.
#pragma once

#include <optional>

#include "datasets/io/files.h"
#include "pipeline/console.h"

namespace resurface {

struct KnownDistance {
  std::string firstPhoto, secondPhoto;
  double distance;
};

struct ExportRequest {
  Path folder;
  Path output;
  std::string format{};  // empty: by the output's suffix
  std::string what{};  // points, mesh, cameras or depth; empty: the format's own, and for PLY the mesh if there is one
  bool undistort = false;
  std::optional<KnownDistance> scale{};
  bool withDepth = false;  // for nerfstudio, and for COLMAP's formats with `undistort`
};

std::vector<std::string> exportFormatNames();

// Either everything is written, or nothing.
void exportRun(const ExportRequest& request, Console& console);

}  // namespace resurface
