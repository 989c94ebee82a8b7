#pragma once

#include <nlohmann/json.hpp>

#include "datasets/render/scene.h"
#include "pipeline/api/run.h"
#include "tests/support.h"

namespace resurface {

namespace fs = std::filesystem;

inline constexpr std::array kProducts{"sparse/cameras.txt", "sparse/images.txt", "sparse/points3D.txt",
                                      "points.ply",         "mesh.ply",          "model.glb"};

class Run : public testing::Test {
 protected:
  Run() {
    scene::writeSet(scratch_ / "in", cameras_);
    request_.data = {scratch_ / "in", scratch_ / "out"};
    request_.config.features = {.count = 1500, .maxSize = 600};
  }

  RunReport go() {
    Console silent(nullptr);
    return run(request_, silent);
  }

  // The first letters of the stages that were computed.
  std::string computed() {
    std::string letters;
    for (const StageReport& stage : go().stages) letters += stage.cached ? '-' : stage.name[0];
    return letters;
  }

  std::string products() {
    std::string bytes;
    for (const char* name : kProducts) bytes += readFile(request_.data.output / name);
    return bytes;
  }

  static Path partsOf(const std::string& stage, const Path& output) {
    for (const fs::directory_entry& entry : fs::directory_iterator(output / "stages" / stage)) {
      if (entry.path().filename().string().starts_with("parts-")) return entry;
    }
    return {};
  }

  nlohmann::json report() { return nlohmann::json::parse(readFile(request_.data.output / "report.json")); }

  Scratch scratch_;
  std::vector<Camera> cameras_ = scene::orbit(5, 300);
  RunRequest request_;
};

}  // namespace resurface
