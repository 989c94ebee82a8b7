// Takes the stages of a run, or one task of it, in turn, and reports on them.
#pragma once

#include "pipeline/report/preview.h"
#include "pipeline/report/report.h"
#include "pipeline/run/memory_budget.h"
#include "pipeline/run/request.h"
#include "pipeline/stages/stages.h"

namespace resurface {

using StageKeys = std::vector<uint64_t>;

class Runner {
 public:
  Runner(const RunRequest& request, const Project& project, Console& console);

  // Reads every photo whose digest was not noted.
  [[nodiscard]] StageKeys keys() const { return stages_.keys(); }
  // Removes the stored results of the stages that the request says to redo.
  void eraseRedone(const StageKeys& keys);
  // What the record of a stored stage says.
  [[nodiscard]] std::optional<StageReport> storedReport(size_t stage, uint64_t key);

  void runStages(const StageKeys& keys);
  // A share of one step, or without a step the rest of the stage. The stages before it must be stored.
  void runTask(const StageKeys& keys, size_t stage, std::string_view step, size_t share, size_t shares);
  // Says in the report that other processes made these stages just now.
  void credit(std::vector<StageReport> stages, const std::string& hardware);

  // The photos of each group that the sparse stage found beside the model.
  [[nodiscard]] std::vector<Dataset> otherGroups();

  const RunReport& publish(const Stopwatch& stopwatch);
  const RunReport& reportFailure(const std::string& message, const Stopwatch& stopwatch);

 private:
  void allotMemory(size_t first, size_t last, bool isIngested);
  void weighAgain(size_t stage, size_t last);
  void useDevice(Device device);
  [[nodiscard]] bool holdsResult() const;
  void listStages();
  void describeCameras();
  void writeReports(const std::string& ending, const Stopwatch& stopwatch);

  const RunRequest& request_;
  const StageList& list_ = request_.config.stages;
  const Project& project_;
  const Dataset& dataset_ = project_.dataset;
  std::vector<std::string> deviceWarnings_;
  std::future<Device> device_;  // CUDA starts while the photos are read
  std::optional<MemoryBudget> budget_;
  Workspace workspace_;
  Stages stages_;
  size_t begun_ = 0;  // stages
  RunReport report_;
  std::vector<StageReport> credited_;
  Preview preview_;
};

}  // namespace resurface
