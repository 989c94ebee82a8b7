// The flags of `resurface run` that say something about the subject, and that later runs in the folder therefore keep.
#pragma once

#include "gpu/base/options.h"

namespace resurface {

struct ProjectFlags {
  static constexpr std::string_view kNone = "none";  // as a flag's value, it clears the flag

  std::string control{};  // empty: the input's gcp_list.txt. kNone: not even that
  std::string crs{};
  std::string checks{};
  double markerSize = 0;
  double barLength = 0;
  std::string barMarks{};
  std::string positions{};  // empty: the input's geo.txt. kNone: not even that

  std::string mesh{};  // to be textured in place of the run's own

  double baseline = 0;  // between the cameras of these two folders
  std::string baselineFrom{};
  std::string baselineTo{};

  // Their options stand under two headings.
  void fieldsOfInput(OptionVisitor& field) {
    field("control", control, {}, "as --control");
    field("positions", positions, {}, "as --positions");
    field("crs", crs, {}, "as --crs");
    field("mesh", mesh, {}, "as --mesh");
  }

  void fieldsOfSparse(OptionVisitor& field) {
    field("marker_size", markerSize, 0, 1000, "as --marker-size, in metres; 0 for no markers");
    field("bar_length", barLength, 0, 1e6, "as --scale-bar, in metres; 0 for no bar");
    field("bar_marks", barMarks, {}, "as --scale-bar: PHOTO:X1,Y1,X2,Y2 for each photo, joined by semicolons");
    field("baseline", baseline, 0, 1e6, "as --baseline, in metres; 0 for none");
    field("baseline_from", baselineFrom, {}, "as --baseline: the folder of one camera");
    field("baseline_to", baselineTo, {}, "as --baseline: that of the other");
    field("check", checks, {}, "as --check: the points' names, joined by commas");
  }

  bool operator==(const ProjectFlags&) const = default;
};

}  // namespace resurface
