#include "pipeline/stage.h"

#include <fmt/core.h>

#include "gpu/digest.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kStoreFormat = 1;

// Changes when any of the files is edited, replaced or removed.
uint64_t stampOf(const Path& folder, const std::vector<std::string>& files) {
  std::string stamps;
  for (const std::string& file : files) {
    std::error_code missing;
    stamps += fmt::format("{} {}\n", fs::file_size(folder / file, missing),
                          fs::last_write_time(folder / file, missing).time_since_epoch().count());
  }
  return digestOf(stamps);
}

}  // namespace

void transfer(Archive& archive, SkippedFile& skipped) { archive(skipped.file, skipped.reason); }
void transfer(Archive& archive, std::pair<std::string, double>& figure) { archive(figure.first, figure.second); }

struct StageBase::Record {
  uint32_t format = kStoreFormat;
  uint64_t key = 0;
  uint64_t productStamp = 0;
  Device device = Device::Cpu;
  StageNotes notes;

  void move(Archive& archive) {
    archive(format);
    if (format != kStoreFormat) throw Archive::Damaged{};
    archive(key, productStamp, device, notes.summary, notes.figures, notes.warnings, notes.skipped);
  }

  static std::optional<Record> read(const Path& path) {
    try {
      Archive archive(path, Device::Cpu);
      Record record;
      record.move(archive);
      return record;
    } catch (const Archive::Damaged&) {
      return std::nullopt;
    }
  }
};

void Workspace::finishWriting() {
  for (std::future<void>& writer : std::exchange(writers, {})) writer.get();
}

StageBase::StageBase(Workspace& workspace, std::string_view name, int version, std::vector<std::string> products)
    : workspace_(workspace), version_(version), products_(std::move(products)) {
  report_.name = name;
}

uint64_t StageBase::bringUpToDate(std::string_view inputs, bool redo) {
  key_ = digestOf(fmt::format("{} {} {}", report_.name, version_, inputs));
  const std::optional<Record> record = Record::read(folder() / "record");
  if (redo || !record || record->key != key_ || !fs::exists(folder() / "result")) {
    compute();
    return key_;
  }
  report_ = {report_.name, 0, true, record->device, record->notes};
  workspace_.console.line(fmt::format("{:<9} {:>8}  {}", report_.name, "reused", report_.notes.summary));
  if (record->productStamp != stampOf(workspace_.folder, products_)) {
    load();
    if (report_.cached) writeBehind(false);
  }
  return key_;
}

void StageBase::load() {
  workspace_.finishWriting();
  try {
    Archive archive(folder() / "result", workspace_.device);
    uint64_t key = 0;
    archive(key);
    if (key != key_) throw Archive::Damaged{};
    readResult(archive);
  } catch (const Archive::Damaged&) {
    workspace_.console.line(fmt::format("{} is damaged, and is made again", (folder() / "result").string()));
    compute();
  }
}

void StageBase::compute() {
  const Stopwatch stopwatch;
  StageReport fresh{report_.name, 0, false, workspace_.device, {}};
  computeResult(fresh, workspace_.console.progressOf(report_.name));
  gpu::synchronize();
  report_ = std::move(fresh);
  report_.seconds = stopwatch.seconds();
  workspace_.console.line(fmt::format("{:<9} {:6.1f} s  {}", report_.name, report_.seconds, report_.notes.summary));
  writeBehind(true);
}

// The record goes last, so a run that is cut off leaves none that vouches for missing files.
void StageBase::writeBehind(bool withResult) {
  auto write = [jobs = writeJobs(), withResult, output = workspace_.folder, folder = folder(), products = products_,
                record = Record{kStoreFormat, key_, 0, report_.device, report_.notes}]() mutable {
    const WriteJobs owned = std::exchange(jobs, {});
    std::future<void> productsWritten;
    if (owned.products) productsWritten = std::async(std::launch::async, owned.products, output);
    if (withResult) {
      OutputFile file(folder / "result");
      Archive archive(file);
      archive(record.key);
      owned.result(archive);
      file.commit();
    }
    if (owned.products) productsWritten.get();
    record.productStamp = stampOf(output, products);
    OutputFile file(folder / "record");
    Archive archive(file);
    record.move(archive);
    file.commit();
  };
  workspace_.writers.push_back(std::async(std::launch::async, std::move(write)));
}

}  // namespace resurface
