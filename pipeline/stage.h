// A stage and its cache: DIR/stages/NAME/ holds `result`, and `record`, which says what that was made from.
#pragma once

#include <future>
#include <memory>

#include "pipeline/archive.h"
#include "pipeline/console.h"
#include "pipeline/report.h"

namespace resurface {

// What the stages of one run share.
struct Workspace {
  Path folder;
  Console& console;
  Device device = Device::Cpu;
  // Files are written behind the next stage's work. A future waits for its writer when it is destroyed.
  std::vector<std::future<void>> writers;

  void finishWriting();
  // Products wait here until the run is done, so that a failed one leaves an earlier result whole.
  [[nodiscard]] Path waitingRoom() const { return folder / "stages/waiting"; }
};

// Reads a stage's stored result, if it is whole. With a key, only if it is the result of that key.
bool readStored(const Path& folder, std::string_view stage, std::optional<uint64_t> key, Device device,
                const std::function<void(Archive&)>& read);

class StageBase {
 public:
  // `products` are the user's files that the stage makes, below the output folder.
  StageBase(Workspace& workspace, std::string_view name, int version, std::vector<std::string> products);
  StageBase(const StageBase&) = delete;
  StageBase& operator=(const StageBase&) = delete;
  virtual ~StageBase() = default;

  // From the stage's version and `inputs`: its options and the key of the stage before.
  [[nodiscard]] uint64_t keyFor(std::string_view inputs) const;
  [[nodiscard]] bool isStored(uint64_t key) const;

  // Reuses the stored result if it has this key and `redo` is false; else computes it.
  void bringUpToDate(uint64_t key, bool redo);

  // Moves the products from the waiting room to their places. They must have been written.
  void publish() const;

  // Parts of a result that is under way, kept until the whole is stored, so that an interrupted run can go on.
  // Reading gives false unless that part was made for the present key.
  bool readPart(const std::string& name, const std::function<void(Archive&)>& read) const;
  void writePart(const std::string& name, const std::function<void(Archive&)>& write) const;

  // Frees the result's memory once it has been written.
  virtual void release() = 0;

  [[nodiscard]] const StageReport& report() const { return report_; }
  [[nodiscard]] const std::vector<std::string>& products() const { return products_; }

 protected:
  // Jobs own what they need, since they outlive release().
  struct WriteJobs {
    std::function<void(Archive&)> result;
    std::function<void(const Path&)> products;
  };

  virtual void computeResult(StageReport& report, const Progress& progress) = 0;
  virtual void readResult(Archive& archive) = 0;
  virtual WriteJobs writeJobs() = 0;

  // Reads the stored result; if that is damaged, computes it again.
  void load();
  // Whatever it was made from.
  bool readEarlier(const std::function<void(Archive&)>& read) const;

 private:
  struct Record;

  void compute();
  void writeBehind(bool withResult);
  [[nodiscard]] Path folder() const { return workspace_.folder / "stages" / report_.name; }

  Workspace& workspace_;
  int version_;
  std::vector<std::string> products_;
  uint64_t key_ = 0;
  bool redo_ = false;
  StageReport report_;
};

template <class Result>
class Stage : public StageBase {
 public:
  using Compute = std::function<Result(StageReport&, const Progress&)>;
  // Gives the job that writes the products into a folder.
  using Publish = std::function<std::function<void(const Path&)>(std::shared_ptr<const Result>)>;

  Stage(Workspace& workspace, std::string_view name, int version, Compute compute,
        std::vector<std::string> products = {}, Publish publish = {})
      : StageBase(workspace, name, version, std::move(products)),
        compute_(std::move(compute)),
        publish_(std::move(publish)) {}

  const Result& result() {
    if (!result_) load();
    return *result_;
  }

  // The result of an earlier run with other inputs, for a stage that can keep parts of it.
  [[nodiscard]] std::optional<Result> earlierResult() const {
    Result earlier;
    return readEarlier([&](Archive& archive) { archive(earlier); }) ? std::optional(std::move(earlier)) : std::nullopt;
  }

  void release() override { result_.reset(); }

 private:
  void computeResult(StageReport& report, const Progress& progress) override {
    result_ = std::make_shared<Result>(compute_(report, progress));
  }

  void readResult(Archive& archive) override {
    auto result = std::make_shared<Result>();
    archive(*result);
    result_ = std::move(result);
  }

  WriteJobs writeJobs() override {
    return {[result = result_](Archive& archive) { archive(*result); }, publish_ ? publish_(result_) : nullptr};
  }

  Compute compute_;
  Publish publish_;
  std::shared_ptr<Result> result_;
};

}  // namespace resurface
