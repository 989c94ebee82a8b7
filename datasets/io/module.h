// The libraries for rarer formats need over a hundred others, which would slow every start. So each is linked by a
// small module of ours, in datasets/modules/, which is loaded when it is first needed. A module holds one table of
// functions.
#pragma once

#include <string_view>

namespace resurface {

// Throws if the module or one of its libraries is missing. `purpose` completes "... needs". It stays loaded.
const void* tableOfModule(std::string_view name, std::string_view purpose);

template <class Functions>
const Functions& loadModule(std::string_view name, std::string_view purpose) {
  return *static_cast<const Functions*>(tableOfModule(name, purpose));
}

}  // namespace resurface

// A member of a table. Only the module makes one, so only the module links the function.
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declared name cannot be in parentheses
#define RS_IMPORT(function) decltype(&::function) function = &::function
