// The options and the result of the align stage.
#pragma once

#include "pipeline/alignment/subject.h"

namespace resurface {

struct AlignOptions : SfmOptions {
  std::string subject = "scene";

  void fields(OptionVisitor& field) {
    SfmOptions::fields(field);
    field("subject", subject, {"scene", "object", "masked"}, "what to find masks for; --subject sets it, and more");
  }
};

struct Alignment {
  SparseModel model;  // in the frame of the given cameras, or else in an arbitrary one
  FoundObject object;
};

}  // namespace resurface
