#include "pipeline/stage.h"

#include <fmt/core.h>

#include "gpu/digest.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kStoreFormat = 2;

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

bool readKeyed(const Path& path, std::optional<uint64_t> key, Device device,
               const std::function<void(Archive&)>& read) {
  try {
    Archive archive(path, device);
    uint32_t format = 0;
    uint64_t storedKey = 0;
    archive(format, storedKey);
    if (format != kStoreFormat || storedKey != key.value_or(storedKey)) return false;
    read(archive);
    return true;
  } catch (const Archive::Damaged&) {
    return false;
  }
}

void writeKeyed(const Path& path, uint64_t key, const std::function<void(Archive&)>& write) {
  OutputFile file(path);
  Archive archive(file);
  uint32_t format = kStoreFormat;
  archive(format, key);
  write(archive);
  file.commit();
}

}  // namespace

void transfer(Archive& archive, SkippedFile& skipped) { archive(skipped.file, skipped.reason); }
template <class Value>
void transfer(Archive& archive, std::pair<std::string, Value>& figure) {
  archive(figure.first, figure.second);
}

struct StageBase::Record {
  uint32_t format = kStoreFormat;
  uint64_t key = 0;
  uint64_t productStamp = 0;
  uint64_t resultStamp = 0;
  Device device = Device::Cpu;
  StageNotes notes;

  void move(Archive& archive) {
    archive(format);
    if (format != kStoreFormat) throw Archive::Damaged{};
    archive(key, productStamp, resultStamp, device, notes.summary, notes.figures, notes.perPhoto, notes.warnings,
            notes.advice, notes.skipped);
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

bool readStored(const Path& folder, std::string_view stage, std::optional<uint64_t> key, Device device,
                const std::function<void(Archive&)>& read) {
  return readKeyed(folder / "stages" / stage / "result", key, device, read);
}

bool StageBase::readPart(const std::string& name, const std::function<void(Archive&)>& read) const {
  return !redo_ && readKeyed(folder() / "parts" / name, key_, workspace_.device, read);
}

void StageBase::writePart(const std::string& name, const std::function<void(Archive&)>& write) const {
  writeKeyed(folder() / "parts" / name, key_, write);
}

uint64_t StageBase::keyFor(std::string_view inputs) const {
  return digestOf(fmt::format("{} {} {}", report_.name, version_, inputs));
}

bool StageBase::isStored(uint64_t key) const {
  const std::optional<Record> record = Record::read(folder() / "record");
  return record && record->key == key && fs::exists(folder() / "result");
}

void StageBase::bringUpToDate(uint64_t key, bool redo) {
  key_ = key;
  redo_ = redo;
  const std::optional<Record> record = Record::read(folder() / "record");
  if (redo || !record || !isStored(key)) return compute();
  report_ = {report_.name, 0, true, record->device, record->notes, key_, peakMemoryMib()};
  workspace_.console.line(fmt::format("{:<9} {:>8}  {}", report_.name, "reused", report_.notes.summary));
  // A result that was touched since, or copied, is read through once.
  const bool isUntouched = record->resultStamp == stampOf(folder(), {"result"});
  if (isUntouched && record->productStamp == stampOf(workspace_.waitingRoom(), products_)) return;
  for (const std::string& product : products_) fs::remove(workspace_.waitingRoom() / product);
  if (isUntouched && record->productStamp == stampOf(workspace_.folder, products_)) return;
  load();
  if (report_.cached) writeBehind(false);
}

void StageBase::publish() const {
  for (const std::string& product : products_) {
    if (!fs::exists(workspace_.waitingRoom() / product)) continue;
    fs::create_directories((workspace_.folder / product).parent_path());
    fs::rename(workspace_.waitingRoom() / product, workspace_.folder / product);
  }
}

bool StageBase::readEarlier(const std::function<void(Archive&)>& read) const {
  return !redo_ && readStored(workspace_.folder, report_.name, std::nullopt, workspace_.device, read);
}

void StageBase::load() {
  workspace_.finishWriting();
  if (readStored(workspace_.folder, report_.name, key_, workspace_.device,
                 [&](Archive& archive) { readResult(archive); }))
    return;
  workspace_.console.line(fmt::format("{} is damaged, and is made again", (folder() / "result").string()));
  compute();
}

// If it throws, the report keeps what the stage had noted.
void StageBase::compute() {
  const Stopwatch stopwatch;
  fs::remove_all(folder() / "debug");
  report_ = {report_.name, 0, false, workspace_.device, {}};
  const auto stamp = [&] {
    report_.seconds = stopwatch.seconds();
    report_.peakMib = peakMemoryMib();
  };
  try {
    computeResult(report_, workspace_.console.progressOf(report_.name));
    gpu::synchronize();
  } catch (...) {
    stamp();
    throw;
  }
  stamp();
  report_.key = key_;
  workspace_.console.line(fmt::format("{:<9} {:6.1f} s  {}", report_.name, report_.seconds, report_.notes.summary));
  writeBehind(true);
}

// The record goes last, so a run that is cut off leaves none that vouches for missing files.
void StageBase::writeBehind(bool withResult) {
  auto write = [jobs = writeJobs(), withResult, output = workspace_.waitingRoom(), folder = folder(),
                products = products_,
                record = Record{kStoreFormat, key_, 0, 0, report_.device, report_.notes}]() mutable {
    const WriteJobs owned = std::exchange(jobs, {});
    std::future<void> productsWritten;
    if (owned.products) productsWritten = std::async(std::launch::async, owned.products, output);
    if (withResult) writeKeyed(folder / "result", record.key, owned.result);
    if (owned.products) productsWritten.get();
    record.productStamp = stampOf(output, products);
    record.resultStamp = stampOf(folder, {"result"});
    OutputFile file(folder / "record");
    Archive archive(file);
    record.move(archive);
    file.commit();
    fs::remove_all(folder / "parts");
  };
  workspace_.writers.push_back(std::async(std::launch::async, std::move(write)));
}

}  // namespace resurface
