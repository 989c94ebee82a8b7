// What a stage declares about itself. The list of these drives the runner, the cache keys, the memory plan, a cluster's
// tasks, the options and the summary.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "gpu/base/options.h"
#include "gpu/launch/device.h"
#include "pipeline/project/project.h"

namespace resurface {

struct Config;
struct SetSize;
class StageBase;
class Stages;

// A step, as a cluster splits it into tasks.
struct TaskStep {
  std::string name;
  size_t photosPerTask = 8;  // fewer would not repay a task's start; 0 for a step of one item
};

// In bytes.
struct StageMemory {
  double standing = 0;  // on the host, for the whole set
  // To make one item.
  double host = 0;
  double onDevice = 0;
};

// An option that makes a stage's items smaller, for the advice to a run that does not fit.
struct MemoryKnob {
  std::string_view name;
  int& (*valueIn)(Config&);
  int minimum;
};

// The user's files that a stage makes, below the output folder.
struct StageProducts {
  std::string_view label;
  std::string_view shownAs;  // a file or a folder, in the summary
  std::vector<std::string> files;
};

// A stage's options, which optionsOf() describes.
struct StageOptions {
  std::type_index type;
  void (*visit)(Config&, OptionVisitor&);
  std::string_view heading;  // in --set and --config; if empty, the stage's name
};

struct StageType {
  std::string_view name;
  // Raise it whenever the result changes, so that stored results are not reused.
  int version = 1;
  // The earlier stages that it reads. Their keys are part of its own, and it can reach no others.
  std::vector<std::string_view> inputs{};
  std::optional<StageOptions> options{};
  // What it reads of the project besides the photos, and what it does not depend on though an input does.
  ProjectParts (*reads)(const Config&) = [](const Config& /*config*/) { return ProjectParts(); };
  ProjectParts (*ignores)(const Config&) = [](const Config& /*config*/) { return ProjectParts(); };
  bool usesGpu = true;
  // All that it may have, which must be known before any photo is read. One that it turns out to lack does nothing.
  std::vector<TaskStep> (*steps)(const Config&) = [](const Config& /*config*/) { return std::vector<TaskStep>(); };
  // Without it, a stage needs what decoding one photo takes.
  StageMemory (*memory)(const SetSize&, const Config&, Device) = nullptr;
  // Whether its need is known only once the points have been counted.
  bool (*isWeighedByPoints)(const Config&) = [](const Config& /*config*/) { return false; };
  std::vector<MemoryKnob> knobs{};
  StageProducts products{};
  std::unique_ptr<StageBase> (*create)(Stages&, const StageType&) = nullptr;  // set by describe()

  [[nodiscard]] std::string_view heading() const {
    return options && !options->heading.empty() ? options->heading : name;
  }
};

// In the order that they run.
using StageList = std::vector<StageType>;

// For a class that derives from PipelineStage. Its file instantiates this, so the list needs no header of it.
template <class StageClass>
StageType describe();

const StageList& standardStages();

std::vector<std::string> namesOf(const StageList& stages);

// Throws for an unknown name. Without a name, the position after the last stage.
size_t positionIn(const StageList& stages, std::string_view name);

}  // namespace resurface
