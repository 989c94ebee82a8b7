#include "pipeline/base/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include "datasets/io/files.h"

namespace resurface {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";
constexpr int kBarWidth = 30;

// A message that cannot be shown is no reason to give up a run.
void showIfPossible(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

Console::Console(std::FILE* stream) : stream_(stream), isTerminal_(stream != nullptr && isatty(fileno(stream)) != 0) {}

Console::Console(const Context& context) : stream_(nullptr), isTerminal_(false), listeners_(context.options()) {}

void Console::line(std::string_view text) {
  if (listeners_.onMessage) listeners_.onMessage(text);
  if (stream_ != nullptr)
    showIfPossible(stream_, fmt::format("{}{}\n", isTerminal_ ? kClearLine : "", printable(text)));
  sinceShown_ = {};
}

Progress Console::progressOf(std::string_view task) {
  if (listeners_.onProgress) listeners_.onProgress(task, 0);
  if (isTerminal_) show(task, 0);
  return [this, name = std::string(task)](size_t done, size_t total) {
    const double share = static_cast<double>(done) / static_cast<double>(total);
    if (listeners_.onProgress) listeners_.onProgress(name, share);
    // A terminal's bar should move smoothly; a log should not fill up.
    if (stream_ != nullptr && sinceShown_.seconds() > (isTerminal_ ? 0.05 : 10)) show(name, share);
  };
}

void Console::show(std::string_view task, double share) {
  if (!isTerminal_) return line(fmt::format("{:<9} {:.0f}%", task, 100 * share));
  showIfPossible(stream_,
                 fmt::format("{}{:<9} [{:<{}}] {:3.0f}%", kClearLine, task,
                             std::string(static_cast<size_t>(share * kBarWidth), '#'), kBarWidth, 100 * share));
  sinceShown_ = {};
}

}  // namespace resurface
