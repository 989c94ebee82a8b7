// The command line.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <future>
#include <thread>

#include "datasets/render/scene.h"
#include "datasets/render/site.h"
#include "pipeline/base/failure.h"
#include "pipeline/store/overwrite.h"
#include "tools/cli/commands.h"
#include "tools/cli/interruption.h"
#include "tools/cli/runtime_defaults.h"

namespace resurface {
namespace {

void addRenderCommand(CLI::App& app, Console& console) {
  struct Arguments {
    Path folder;
    int views = 12;
    int width = 640;
    bool isSite = false;
  };
  auto given = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("render", "Render the built-in scene as a CMVS/PMVS set with exact cameras");
  command->add_option("DIR", given->folder, "A new or empty folder")->required();
  command->add_option("--views", given->views, "Photos")->check(CLI::Range(1, 100000))->capture_default_str();
  command->add_option("--width", given->width, "Pixels")->check(CLI::Range(64, 16384))->capture_default_str();
  command->add_flag("--site", given->isSite, "Hills from above, which grow with the views");
  command->callback([given, &console] {
    requireName(given->folder);
    if (!isAsGoodAsEmpty(given->folder)) {
      throw Error(Error::Kind::BadInput, fmt::format("{} is not empty. Give a new folder.", given->folder.string()));
    }
    runInterruptibly([&] {
      const Staging staging(given->folder);
      scene::writeSet(staging.path(), (given->isSite ? site::flight : scene::orbit)(given->views, given->width),
                      console.progressOf("render"), given->isSite ? site::render : nullptr);
      staging.commit();
    });
    console.line(fmt::format("Rendered {} views into {}", given->views, given->folder.string()));
  });
}

int runCommandLine(int argc, char** argv, Console& console) {
  CLI::App app("Photos to cameras, a point cloud and a textured mesh.", "resurface");
  app.set_version_flag("--version", RESURFACE_VERSION + std::string(kHasCuda ? " with CUDA" : " without CUDA"));
  app.require_subcommand(1);
  addRunCommand(app, console);
  addExportCommand(app, console);
  addVolumeCommand(app, console);
  addCompareCommand(app, console);
  addViewCommand(app, console);
  addMarkersCommand(app, console);
  addRenderCommand(app, console);
  addToolCommands(app, console);
  addTaskCommand(app, console);
  addPmvsCommands(app, console);
  std::vector<std::string> words(argv + 1, argv + argc);
  if (const std::string link = Path(argv[0]).filename(); isPmvsCommand(link)) words.insert(words.begin(), link);
  const std::string command = words.empty() ? "" : words[0];
  if (command == "--complete") {
    for (const std::string& word : completionsAfter(app, std::span(words).subspan(1))) fmt::print("{}\n", word);
    return 0;
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& problem) {
    if (app.exit(problem) == 0) return 0;
    if (!isPmvsCommand(command)) return static_cast<int>(Error::Kind::BadInput);
    std::cerr << app.help();
    return 1;  // as the originals do
  }
  return 0;
}

// The next file to be opened would take a closed stream's number, and get its messages.
void reopenClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

// OpenMP ends the process if it cannot start a thread, so they are tried here, where that throws.
void tryToStartThreads(int count) {
  std::vector<std::jthread> threads(count);
  std::promise<void> release;  // its end wakes them
  const std::shared_future<void> released = release.get_future();
  for (std::jthread& thread : threads) thread = std::jthread([released] { released.wait(); });
}

}  // namespace

void Machine::addOptionsTo(CLI::App& command) {
  command.add_option("--device", deviceName, "Where to work; the result is the same")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  command.add_option("--threads", threads, "CPU threads; by default one per core")
      ->check(CLI::Range(1, 1024))
      ->default_str("");
}

std::optional<Device> Machine::apply() const {
  if (threads > 0) gpu::setThreadCount(threads);
  tryToStartThreads(2 * (gpu::threadCount() - 1));  // teams have threads of their own beside OpenMP's
  if (deviceName == "auto") return std::nullopt;
  return deviceName == "cuda" ? Device::Cuda : Device::Cpu;
}

}  // namespace resurface

int main(int argc, char** argv) {
  resurface::reopenClosedStreams();
  if (argc > 1 && argv[1][0] != '-') resurface::restartWithRuntimeDefaults(argv);
  // A write that fails then says so, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  resurface::Console console;
  try {
    return resurface::runCommandLine(argc, argv, console);
  } catch (const std::exception& thrown) {
    const resurface::Error error = resurface::asError(thrown);
    console.line(std::string("resurface: ") + error.what());
    return static_cast<int>(error.kind());
  }
}
