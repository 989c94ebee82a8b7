// Scores points or a mesh against a set's true surface.
#pragma once

#include <map>
#include <optional>

#include "datasets/io/files.h"
#include "geometry/model/mesh.h"

namespace resurface::bench {

// In percent.
struct ScoreAtTolerance {
  int millimetres = 0;
  double precision = 0;  // of the result, the share near the true surface
  double recall = 0;     // of the true surface that three photos see, the share near the result
  std::map<std::string, double> recallOfParts{};

  [[nodiscard]] double f() const { return 2 * precision * recall / (precision + recall); }
};

struct TruthScore {
  std::vector<ScoreAtTolerance> tolerances;
  std::optional<double> normalError;  // the mean, in degrees, within a centimetre of the truth; if both are meshes
};

// A cloud comes as a mesh without faces.
HostMesh readMesh(const Path& ply);

// `result` is in metres. `truth` holds surface.ply, seen.npy, tolerances_mm.txt
// and perhaps parts.npz, which has a mask over seen.npy for each part.
TruthScore scoreAgainstTruth(const HostMesh& result, const Path& truth);

}  // namespace resurface::bench
