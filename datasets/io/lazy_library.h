// Shared libraries that are loaded at the first call of one of their functions. Those for rarer formats need over a
// hundred others, which would slow every start.
#pragma once

#include <atomic>

namespace resurface {

struct LazyLibrary {
  const char* file;     // its soname, from cmake/lazy_library.cmake
  const char* purpose;  // completes "... needs FILE"

  // Throws if the library or the symbol is missing. The library stays loaded.
  [[nodiscard]] void* addressOf(const char* symbol) const;
};

template <class Signature>
class LazyFunction;

template <class Result, class... Arguments>
class LazyFunction<Result(Arguments...)> {
 public:
  constexpr LazyFunction(LazyLibrary library, const char* symbol) : library_(library), symbol_(symbol) {}

  Result operator()(Arguments... arguments) const {
    if (address_ == nullptr) address_ = library_.addressOf(symbol_);
    return reinterpret_cast<Result (*)(Arguments...)>(address_.load())(arguments...);
  }

 private:
  LazyLibrary library_;
  const char* symbol_;
  mutable std::atomic<void*> address_ = nullptr;
};

// Deduces the signature without attributes such as warn_unused_result, which a template argument cannot have.
template <class Result, class... Arguments>
LazyFunction<Result(Arguments...)> lazyVersionOf(Result (*function)(Arguments...));

}  // namespace resurface

// Hides a C function behind a LazyFunction of the same name, so that calls read as usual. The library is not linked, so
// the linker reports any function that lacks this line.
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declared name cannot be in parentheses
#define RS_LAZY(library, function) inline constinit decltype(lazyVersionOf(::function)) function(library, #function)
