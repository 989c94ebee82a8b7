#include "pipeline/report/remarks.h"

#include <fmt/core.h>

#include "pipeline/frame/resolve_frame.h"

namespace resurface {

void printRemarks(const RunReport& report, Console& console) {
  constexpr size_t kMaxSkippedShown = 10;
  for (const std::string& warning : report.warnings) console.line("warning: " + warning);
  size_t skippedCount = 0;
  for (const StageReport& stage : report.stages) {
    for (const std::string& warning : stage.notes.warnings) console.line("warning: " + warning);
    for (const SkippedFile& skipped : stage.notes.skipped) {
      if (++skippedCount <= kMaxSkippedShown)
        console.line(fmt::format("left out {}: {}", skipped.file, skipped.reason));
    }
  }
  if (skippedCount > kMaxSkippedShown)
    console.line(fmt::format("left out {} more; the report names them", skippedCount - kMaxSkippedShown));
  for (const std::string& advice : report.advice()) console.line("advice: " + advice);
}

void printSummary(const RunReport& report, const StageList& stages, const Path& folder, Console& console) {
  console.line("");
  console.line(
      fmt::format("Done in {:.1f} s on {} ({}).", report.seconds, gpu::nameOf(report.device), report.hardware));
  for (const StageReport& stage : report.stages) {
    const StageProducts& products = stages.at(positionIn(stages, stage.name)).products;
    if (products.files.empty()) continue;
    console.line(
        fmt::format("  {:<8} {}  ({})", products.label, (folder / products.shownAs).string(), stage.notes.summary));
  }
  console.line(fmt::format("  {:<8} {}", "report", (folder / "report.html").string()));
  if (!report.hasVerdict()) return;
  console.line("Frame: " + describe(report.evidence));
  const std::vector<std::string> doubts = report.doubts();
  console.line(doubts.empty() ? "Verdict: good." : "Verdict: doubtful. Look at the model before you rely on it.");
  for (const std::string& doubt : doubts) console.line("doubt: " + doubt);
}

}  // namespace resurface
