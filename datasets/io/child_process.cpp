#include "datasets/io/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

namespace resurface {

ChildProcess::ChildProcess(std::vector<std::string> words, bool withErrors) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (withErrors) posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  const int failure = posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (failure == 0) {
    output_ = fdopen(ends[0], "rb");
  } else {
    close(ends[0]);
  }
}

std::string ChildProcess::readAll() const {
  std::string text;
  for (int byte = 0; output_ != nullptr && (byte = std::fgetc(output_)) != EOF;) text += static_cast<char>(byte);
  return text;
}

bool ChildProcess::finish() {
  if (output_ == nullptr) return false;
  std::fclose(std::exchange(output_, nullptr));
  int status = 1;
  waitpid(process_, &status, 0);
  return status == 0;
}

}  // namespace resurface
