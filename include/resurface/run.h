// What `resurface run` does; docs/running.md describes each option.
#pragma once

#include "resurface/cluster.h"
#include "resurface/context.h"
#include "resurface/reconstruction.h"

namespace resurface {

enum class Quality { Preview, Normal, High };

// An object is masked in each photo, and comes out alone and closed. A masked subject is what the masks of some photos
// outline; the other photos get masks from those.
enum class Subject { Scene, Object, Masked };

// The distance between two cameras of a rig, which are named by their subfolders.
struct Baseline {
  std::string from{};
  std::string to{};
  double metres = 0;
};

// A known length between two points that are marked in two or more photos.
struct MarkedLength {
  double metres = 0;
  std::vector<std::string> marks{};  // each "PHOTO:X1,Y1,X2,Y2": the pixels of both ends in one photo
};

// `settings` overrides the other members, and those override `configFile`.
struct RunOptions {
  std::filesystem::path configFile{};  // TOML, such as an earlier run's options.toml
  std::optional<Quality> quality{};
  bool ignoreCalibration = false;
  std::filesystem::path masks{};  // the folder keeps it for later runs, and "none" clears it
  bool watertight = false;
  std::vector<std::string> settings{};  // each "STAGE.OPTION=VALUE"

  std::optional<Device> device{};  // none: the GPU if there is one
  std::string until{};             // the last stage to run
  std::string redo{};              // the first stage not to reuse

  std::optional<Subject> subject{};  // none: as the file says, and without one a scene
  // The folder keeps these four for later runs. 0 clears the first, and "none" each of the others.
  std::optional<double> markerSize{};  // the side of the ArUco or AprilTag markers in the photos, in metres

  std::filesystem::path control{};    // control points; by default the input's gcp_list.txt
  std::vector<std::string> checks{};  // the names of those that only check the model
  std::string crs{};                  // the default coordinate system of exports, and that of given cameras

  // Starts a new project in the folder, and sets the earlier one's results, masks and edits aside.
  bool replace = false;
  std::filesystem::path positions{};   // of the photos; by default the input's geo.txt. The folder keeps it too
  std::filesystem::path mesh{};        // to be textured in place of the run's own; likewise
  double height = 0;                   // of the model, in metres, which saves the scale of exports
  std::optional<Baseline> baseline{};  // gives the scale. The folder keeps it, and one of 0 metres clears it

  std::optional<MarkedLength> scaleBar{};         // likewise
  std::string lens{};                             // ordinary, fisheye or spherical; by default it is recognised
  std::optional<std::array<double, 6>> region{};  // two opposite corners of the box to work in
  bool debug = false;                             // also writes pictures of each stage
  ClusterOptions cluster{};
};

// Reconstructs `input` into the folder `output`, and reuses what an earlier run left there. It prints nothing: messages
// and progress go to the context's listeners. Throws Error.
Reconstruction run(const std::filesystem::path& input, const std::filesystem::path& output,
                   const RunOptions& options = {}, const Context& context = Context());

// The tasks that would do the same, as the JSON of `resurface run --list-tasks`. It needs `options.cluster.program`.
std::string listTasks(const std::filesystem::path& input, const std::filesystem::path& output,
                      const RunOptions& options, const Context& context = Context());

}  // namespace resurface
