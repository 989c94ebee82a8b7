// A stage, and its cache in DIR/stages/NAME/.
#pragma once

#include <future>
#include <memory>
#include <set>

#include "gpu/cache/steps.h"
#include "pipeline/base/console.h"
#include "pipeline/base/stage_notes.h"
#include "pipeline/store/stage_files.h"

namespace resurface {

// What the stages of one run share.
struct Workspace {
  Path folder;
  Console& console;
  Device device = Device::Cpu;
  // Files are written behind the next stage's work. A future waits for its writer when it is destroyed.
  std::vector<std::future<void>> writers;
  bool isShared = false;  // other processes work on the same stage
  // Of the stages that the folder's reports list. Those stay until the run ends, so that a cancelled one loses none.
  std::set<uint64_t> reportedKeys{};

  void finishWriting();
  // Products wait here until the run is done, so that a failed one leaves an earlier result whole.
  [[nodiscard]] Path waitingRoom() const { return folder / "stages/waiting"; }
  // Holds decoded copies of slow photos until the run is finished.
  [[nodiscard]] Path decodedPhotos() const { return folder / "stages/decoded"; }
};

// What a stage does item by item, before it sums up.
struct StageWork {
  std::vector<Step> steps;
  std::vector<const AnyItemCache*> results;  // later stages read these; what else the steps make is dropped
};

class StageBase {
 public:
  // `products` are the user's files that the stage makes, below the output folder.
  StageBase(Workspace& workspace, std::string_view name, int version, std::function<StageWork()> work,
            std::vector<std::string> products);
  StageBase(const StageBase&) = delete;
  StageBase& operator=(const StageBase&) = delete;
  virtual ~StageBase() = default;

  // From the stage's version and `inputs`: its options and the keys of the stages that it reads.
  [[nodiscard]] uint64_t keyFor(std::string_view inputs) const;
  [[nodiscard]] bool isStored(uint64_t key) const;

  // Reuses the stored result if it has this key; else computes it, from such parts as there are.
  void bringUpToDate(uint64_t key);
  // Takes the stored result on trust. Returns whether there is one.
  bool adopt(uint64_t key);
  // Removes what is stored, so that nothing is reused.
  void erase(uint64_t key) const;
  // Does one share of one step, if the stage has that step.
  void runShare(uint64_t key, std::string_view step, size_t share, size_t shares);

  // Moves the products from the waiting room to their places, and drops the earlier result. They must have been
  // written.
  void publish() const;

  // The cache's values become parts of this stage.
  template <class T>
  void operator()(ItemCache<T>& cache) const {
    cache.keepWith(std::make_unique<PartStore<T>>(cache, folder(), key_, [this] { return keepsPromptly(); }));
  }

  // Frees the result's memory once it has been written.
  virtual void release() = 0;
  // The same for its parts.
  void releaseParts();
  // Called when no later stage reads this one. A stage that the report does not need may then release itself.
  virtual void afterLastReader() {}

  // For a stage that makes a point cloud, so that the memory plan need not guess its size.
  [[nodiscard]] virtual std::optional<size_t> pointCount() { return std::nullopt; }

  [[nodiscard]] const StageReport& report() const { return report_; }
  [[nodiscard]] const std::vector<std::string>& products() const { return products_; }

 protected:
  // Jobs own what they need, since they outlive release().
  struct WriteJobs {
    Transfer result;
    std::function<void(const Path&)> products;
  };

  virtual void computeResult(StageReport& report, const Progress& progress) = 0;
  virtual void readResult(Archive& archive) = 0;
  virtual WriteJobs writeJobs() = 0;

  [[nodiscard]] Path folder() const { return workspace_.folder / "stages" / report_.name; }

  // Reads the stored result; if that is damaged, computes it again.
  void load();
  // Reads the stored result, whatever its key.
  bool readEarlier(const Transfer& read) const;

 private:
  struct Record;

  [[nodiscard]] StageWork ownWork() const { return work_ ? work_() : StageWork{}; }
  [[nodiscard]] bool keepsPromptly() const;
  void compute();
  void computeAgain(const Path& damaged);
  void writeBehind(bool withResult);

  Workspace& workspace_;
  int version_;
  std::function<StageWork()> work_;
  std::vector<std::string> products_;
  uint64_t key_ = 0;
  Stopwatch sinceStart_;
  StageReport report_;
};

template <class Result>
class Stage : public StageBase {
 public:
  using Compute = std::function<Result(StageReport&, const Progress&)>;
  // Gives the job that writes the products into a folder.
  using Publish = std::function<std::function<void(const Path&)>(std::shared_ptr<const Result>)>;

  Stage(Workspace& workspace, std::string_view name, int version, Compute compute, std::function<StageWork()> work = {},
        std::vector<std::string> products = {}, Publish publish = {})
      : StageBase(workspace, name, version, std::move(work), std::move(products)),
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
