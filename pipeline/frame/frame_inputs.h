// What the steps that choose a model's frame share.
#pragma once

#include "pipeline/alignment/subject.h"
#include "pipeline/project/project.h"

namespace resurface {

struct FrameInputs {
  const Project& project;
  const PhotoSet& set;
  Photos photos;
  const FoundObject& object;
  int observationsPerPhoto;  // in a bundle adjustment
};

}  // namespace resurface
