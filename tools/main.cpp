// The command line.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "datasets/scene.h"
#include "datasets/site.h"
#include "gpu/error.h"
#include "tools/commands.h"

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
    if (std::filesystem::exists(given->folder) && !std::filesystem::is_empty(given->folder)) {
      throw Error(Error::Kind::BadInput, fmt::format("{} is not empty. Give a new folder.", given->folder.string()));
    }
    scene::writeSet(given->folder, (given->isSite ? site::flight : scene::orbit)(given->views, given->width),
                    console.progressOf("render"), given->isSite ? site::render : nullptr);
    console.line(fmt::format("Rendered {} views into {}", given->views, given->folder.string()));
  });
}

int runCommandLine(int argc, char** argv, Console& console) {
  CLI::App app("Photos to cameras, a point cloud and a textured mesh.", "resurface");
  app.set_version_flag("--version", RESURFACE_VERSION + std::string(kHasCuda ? " with CUDA" : " without CUDA"));
  app.require_subcommand(1);
  addRunCommand(app, console);
  addExportCommand(app, console);
  addViewCommand(app, console);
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
    fmt::print(stderr, "{}", app.help());
    return 1;  // as the originals do
  }
  return 0;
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
  if (deviceName == "auto") return std::nullopt;
  return deviceName == "cuda" ? Device::Cuda : Device::Cpu;
}

}  // namespace resurface

int main(int argc, char** argv) {
  using resurface::Error;
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then shows as a full disk does
  resurface::Console console;
  const auto fail = [&](Error::Kind kind, const std::string& message) {
    console.line("resurface: " + message);
    return static_cast<int>(kind);
  };
  try {
    return resurface::runCommandLine(argc, argv, console);
  } catch (const Error& error) {
    return fail(error.kind(), error.what());
  } catch (const std::bad_alloc&) {
    return fail(Error::Kind::OutOfResource, "out of memory. Lower --quality or --threads; finished stages are kept.");
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(Error::Kind::BadInput, std::string(error.what()) + ". Check that path and its permissions.");
  } catch (const std::exception& error) {
    return fail(Error::Kind::OutOfResource, error.what());
  }
}
