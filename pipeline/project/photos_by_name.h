#pragma once

#include <map>
#include <optional>
#include <span>

#include "datasets/io/files.h"

namespace resurface {

// Lists name a photo without its folder, often in another case, and sometimes without its suffix.
class PhotosByName {
 public:
  explicit PhotosByName(std::span<const std::string> names) {
    for (uint32_t photo = 0; photo < names.size(); ++photo) {
      const Path name = names[photo];
      spellings_.emplace(name, photo);
      for (const Path& loose : {name.filename(), name.stem()})
        spellings_.emplace('/' + lowerCase(loose.string()), photo);
    }
  }

  // Nothing unless it means exactly one.
  [[nodiscard]] std::optional<uint32_t> find(const std::string& name) const {
    for (const std::string& key : {name, '/' + lowerCase(name.substr(name.find_last_of("/\\") + 1))}) {
      if (spellings_.count(key) == 1) return spellings_.find(key)->second;
    }
    return std::nullopt;
  }

 private:
  std::multimap<std::string, uint32_t> spellings_;  // the loose ones start with a stroke, which no name does
};

}  // namespace resurface
