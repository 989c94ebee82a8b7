#include "pipeline/store/stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gpu/base/digest.h"
#include "gpu/launch/async.h"
#include "pipeline/store/stored_types.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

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

uint64_t stampOfResult(const Path& folder, uint64_t key) {
  std::vector<std::string> files{"result"};
  std::error_code absent;
  for (const fs::directory_entry& part : fs::directory_iterator(partsFolder(folder, key), absent))
    files.push_back(part.path());
  std::ranges::sort(files);
  return stampOf(folder, files);
}

void setResultAside(const Path& folder, const std::set<uint64_t>& keptKeys) {
  for (const uint64_t key : keptKeys) {
    if (!readKeyed(folder / "result", key, Device::Cpu, [](Archive& /*unread*/) {})) continue;
    fs::create_directories(partsFolder(folder, key));
    fs::rename(folder / "result", partsFolder(folder, key) / "result");
  }
}

// Removes the parts of other keys but the kept ones, and what an interrupted run left.
void removeNeedlessParts(const Path& folder, uint64_t key, std::span<const AnyItemCache* const> results,
                         const std::set<uint64_t>& keptKeys) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const auto isOf = [&](uint64_t owner) { return entry.path() == partsFolder(folder, owner); };
    const bool isNeeded = isOf(key) ? !results.empty() : std::ranges::any_of(keptKeys, isOf);
    if (entry.path().filename().string().starts_with("parts") && !isNeeded) fs::remove_all(entry);
  }
  std::error_code absent;
  for (const fs::directory_entry& part : fs::directory_iterator(partsFolder(folder, key), absent)) {
    if (std::ranges::count(results, part.path().stem().string(), &AnyItemCache::name) == 0) fs::remove_all(part);
  }
}

}  // namespace

struct StageBase::Record {
  uint32_t format = kStoreFormat;
  uint64_t key = 0;
  uint64_t productStamp = 0;
  uint64_t resultStamp = 0;
  Device device = Device::Cpu;
  StageNotes notes;

  void move(Archive& archive) {
    archive(format);
    if (!isReadableFormat(format)) throw Archive::Damaged{};
    archive(key, productStamp, resultStamp, device, notes.summary, notes.figures, notes.perPhoto, notes.warnings,
            notes.advice, notes.skipped);
    if (std::optional<WorldFrame> unused; format >= 4 && format <= 6) archive(unused);
    if (format >= 4) archive(notes.doubts);
    if (format >= 5) archive(notes.details);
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

StageBase::StageBase(Workspace& workspace, std::string_view name, int version, std::function<StageWork()> work,
                     std::vector<std::string> products)
    : workspace_(workspace), version_(version), work_(std::move(work)), products_(std::move(products)) {
  report_.name = name;
}

// A GPU makes a part faster than a disk takes it, so only a long stage is worth keeping there.
bool StageBase::keepsPromptly() const {
  return workspace_.isShared || workspace_.device == Device::Cpu || sinceStart_.seconds() > 10;
}

uint64_t StageBase::keyFor(std::string_view inputs) const {
  return digestOf(fmt::format("{} {} {}", report_.name, version_, inputs));
}

bool StageBase::isStored(uint64_t key) const {
  const std::optional<Record> record = Record::read(folder() / "record");
  return record && record->key == key && fs::exists(folder() / "result");
}

bool StageBase::adopt(uint64_t key) {
  key_ = key;
  const std::optional<Record> record = Record::read(folder() / "record");
  if (!record || !isStored(key)) return false;
  report_ = {report_.name, 0, true, record->device, record->notes, key_, peakMemoryMib()};
  return true;
}

void StageBase::erase(uint64_t key) const {
  fs::remove(folder() / "record");
  fs::remove(folder() / "result");
  fs::remove_all(partsFolder(folder(), key));
}

void StageBase::runShare(uint64_t key, std::string_view step, size_t share, size_t shares) {
  key_ = key;
  const std::vector<Step> steps = ownWork().steps;
  const size_t index = std::ranges::find(steps, step, &Step::name) - steps.begin();
  if (index < steps.size()) runShareOfStep(steps, index, share, shares, workspace_.console.progressOf(report_.name));
}

void StageBase::bringUpToDate(uint64_t key) {
  const std::optional<Record> record = Record::read(folder() / "record");
  if (!adopt(key) || !record) return compute();
  workspace_.console.line(fmt::format("{:<9} {:>8}  {}", report_.name, "reused", report_.notes.summary));
  // A result that was touched since, or copied, is read through once.
  const bool isUntouched = record->resultStamp == stampOfResult(folder(), key);
  if (isUntouched && record->productStamp == stampOf(workspace_.waitingRoom(), products_)) return;
  for (const std::string& product : products_) fs::remove(workspace_.waitingRoom() / product);
  if (isUntouched && record->productStamp == stampOf(workspace_.folder, products_)) return;
  load();
  size_t damaged = 0;
  if (report_.cached && !isUntouched) {
    for (const AnyItemCache* cache : ownWork().results) damaged += cache->verify() ? 0 : 1;
  }
  if (damaged > 0) return computeAgain(partsFolder(folder(), key));
  if (report_.cached) writeBehind(false);
}

void StageBase::publish() const {
  for (const uint64_t key : workspace_.reportedKeys) {
    if (key != key_) fs::remove_all(partsFolder(folder(), key));
  }
  for (const std::string& product : products_) {
    if (!fs::exists(workspace_.waitingRoom() / product)) continue;
    fs::create_directories((workspace_.folder / product).parent_path());
    fs::rename(workspace_.waitingRoom() / product, workspace_.folder / product);
  }
}

bool StageBase::readEarlier(const Transfer& read) const {
  return readKeyed(folder() / "result", std::nullopt, workspace_.device, read);
}

void StageBase::load() {
  workspace_.finishWriting();
  if (!readKeyed(folder() / "result", key_, workspace_.device, [&](Archive& archive) { readResult(archive); }))
    computeAgain(folder() / "result");
}

void StageBase::computeAgain(const Path& damaged) {
  workspace_.console.line(fmt::format("{} is damaged, and is made again", damaged.string()));
  compute();
}

// If it throws, the report keeps what the stage had noted.
void StageBase::compute() {
  sinceStart_ = {};
  fs::remove_all(folder() / "debug");
  report_ = {report_.name, 0, false, workspace_.device, {}};
  const auto stamp = [&] {
    report_.seconds = sinceStart_.seconds();
    report_.peakMib = peakMemoryMib();
  };
  try {
    const Progress progress = workspace_.console.progressOf(report_.name);
    const auto [steps, results] = ownWork();
    if (const size_t found = runSteps(steps, progress); found > 0) report_.notes.add("parts_reused", found);
    computeResult(report_, progress);
    for (const Step& step : steps) {
      for (const AnyItemCache* cache : step.makes) {
        if (std::ranges::count(results, cache) == 0) cache->discard();
      }
    }
    gpu::synchronize();
    Context::current().throwIfCancelled();  // the stage may have caught that, and given up half way
  } catch (...) {
    stamp();
    throw;
  }
  stamp();
  // The notes are stored, so a run that reuses the stage can still say what it took.
  report_.notes.add("computed_seconds", std::round(report_.seconds * 1000) / 1000);
  report_.notes.add("computed_peak_memory_mib", static_cast<double>(report_.peakMib));
  report_.key = key_;
  workspace_.console.line(fmt::format("{:<9} {:6.1f} s  {}", report_.name, report_.seconds, report_.notes.summary));
  writeBehind(true);
}

// The record goes last, so a run that is cut off leaves none that vouches for missing files.
void StageBase::writeBehind(bool withResult) {
  auto write = [jobs = writeJobs(), withResult, output = workspace_.waitingRoom(), folder = folder(),
                products = products_, results = ownWork().results, keptKeys = workspace_.reportedKeys,
                record = Record{kStoreFormat, key_, 0, 0, report_.device, report_.notes}]() mutable {
    const WriteJobs owned = std::exchange(jobs, {});
    std::future<void> productsWritten;
    if (owned.products) productsWritten = gpu::runAsync([&] { owned.products(output); });
    keptKeys.erase(record.key);
    if (withResult) {
      setResultAside(folder, keptKeys);
      writeKeyed(folder / "result", record.key, owned.result);
    }
    for (const AnyItemCache* cache : results) cache->flush();
    if (owned.products) productsWritten.get();
    removeNeedlessParts(folder, record.key, results, keptKeys);
    record.notes.complete();
    record.productStamp = stampOf(output, products);
    record.resultStamp = stampOfResult(folder, record.key);
    OutputFile file(folder / "record");
    Archive archive(file);
    record.move(archive);
    file.commit();
  };
  workspace_.writers.push_back(gpu::runAsync(std::move(write)));
}

void StageBase::releaseParts() {
  if (report_.cached) return;
  workspace_.writers.push_back(gpu::runAsync([results = ownWork().results] {
    for (const AnyItemCache* cache : results) {
      cache->flush();
      cache->forget();
    }
  }));
}

}  // namespace resurface
