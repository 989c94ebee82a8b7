// libFuzzer's entry, for the parser that the variable PARSER names. tools/fuzz/run builds and starts it.
#include <algorithm>
#include <cstdlib>

#include "tests/datasets/parsers.h"

// The fuzzer's own working folder holds the files, and a sample to start from.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace resurface;
  static const Parser kParser = [] {
    const std::vector<Parser> all = allParsers();
    Parser named = all.at(std::ranges::find(all, std::string_view(std::getenv("PARSER")), &Parser::name) - all.begin());
    writeFile("corpus/sample", named.sample());
    return named;
  }();
  static_cast<void>(kParser.accepts("files", {data, size}));
  return 0;
}
