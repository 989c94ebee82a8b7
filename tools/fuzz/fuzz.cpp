// libFuzzer's entry, for the parser that the variable PARSER names. tools/fuzz/run builds and starts it.
#include <algorithm>
#include <cstdlib>

#include "tests/datasets/parsers.h"

// The fuzzer's own working folder holds the files, and a sample to start from.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace resurface;
  static const Parser kParser = [] {
    const std::vector<Parser> all = allParsers();
    const std::string_view name = std::getenv("PARSER");
    for (size_t i = 0; i < all.size(); ++i) {
      if (all[i].name == name) writeFile("corpus/sample" + std::to_string(i), all[i].sample());
    }
    return all.at(std::ranges::find(all, name, &Parser::name) - all.begin());
  }();
  static_cast<void>(kParser.accepts("files", {data, size}));
  return 0;
}
