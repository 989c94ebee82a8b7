// Exports that a signal, or a new run in the same folder, gets in the way of.
#include <csignal>

#include "resurface/reconstruction.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

using InterruptedExport = Run;

TEST_F(InterruptedExport, CanBeRepeatedAfterASignal) {
  request_.until = "sparse";
  go();
  // With job control, a background job does not ignore SIGINT. It is stopped once it has begun to write.
  const char* script = R"(set -m; signal=$1; out=$2; shift 2
    for try in {1..50}; do
      rm -rf "$out"; "$@" & job=$!
      until compgen -G "$out/.resurface-partial-*" >/dev/null || [[ -e $out/frame.json ]] || ! kill -0 $job; do :; done
      kill "-$signal" $job; wait $job; status=$?
      [[ -e $out/frame.json ]] || exit $status
    done)";
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    const Path output = scratch_ / "pmvs";
    const std::vector<std::string> command{programPath(), "export", scratch_ / "out", output,
                                           "--format",    "pmvs",   "--undistort"};
    std::vector<std::string> words{"bash", "-c", std::string("trap : INT; ") + script, "_", std::to_string(signal),
                                   output};
    words.insert(words.end(), command.begin(), command.end());
    EXPECT_EQ(runCommand(words).status, 128 + signal);
    EXPECT_EQ(fs::exists(output), signal == SIGKILL);
    const CommandResult again = runCommand(command);
    EXPECT_EQ(again.status, 0) << again.output;
    for (const fs::directory_entry& entry : fs::directory_iterator(output))
      EXPECT_THAT(entry.path().filename().string(), testing::Not(HasSubstr("partial")));
  }
}

TEST_F(InterruptedExport, IsRefusedIfANewRunEndsMeanwhile) {
  request_.until = "sparse";
  go();
  const Reconstruction earlier(scratch_ / "out");
  go();
  EXPECT_EQ(earlier.cameras().size(), 5U);

  // The export's first progress comes after it has read the cameras.
  const Context context({.onProgress = [&](std::string_view /*task*/, double /*share*/) {
    if (std::exchange(request_.data.ignoreCalibration, true)) return;
    const Context::Scope own{Context()};
    go();
  }});
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { earlier.exportTo(scratch_ / "t.json", {}, context); }),
              HasSubstr("a new run has replaced"));
  EXPECT_FALSE(fs::exists(scratch_ / "t.json"));
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { static_cast<void>(earlier.cameras()); }),
              HasSubstr("a new run has replaced"));
}

}  // namespace
}  // namespace resurface
