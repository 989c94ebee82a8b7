#include "datasets/io/module.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "gpu/base/error.h"

namespace resurface {

const void* tableOfModule(std::string_view name, std::string_view purpose) {
  const std::string file = fmt::format("libresurface_{}.so", name);  // the run path leads to it
  void* module = dlopen(file.c_str(), RTLD_LAZY);
  if (const void* table = module == nullptr ? nullptr : dlsym(module, "kResurfaceModule")) return table;
  throw Error(
      Error::Kind::OutOfResource,
      fmt::format(
          "{} needs {}, and the loader says \"{}\". Install what is missing, or name its folder in LD_LIBRARY_PATH.",
          purpose, file, dlerror()));
}

}  // namespace resurface
