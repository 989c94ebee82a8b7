#include "datasets/io/lazy_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "gpu/base/error.h"

namespace resurface {

void* LazyLibrary::addressOf(const char* symbol) const {
  void* library = dlopen(file, RTLD_LAZY);
  if (void* address = library == nullptr ? nullptr : dlsym(library, symbol)) return address;
  throw Error(Error::Kind::OutOfResource,
              fmt::format("{} needs {}, and the loader says \"{}\". Install it, or name its folder in LD_LIBRARY_PATH.",
                          purpose, file, dlerror()));
}

}  // namespace resurface
