// Relaxed integer atomics. There are none for floats: their sums would depend on the order of threads.
#pragma once

#include "gpu/base/portable.h"

namespace resurface::gpu {

// Returns the value before the addition.
template <class T>
RS_SHARED T fetchAdd(T* address, T amount) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    return static_cast<T>(atomicAdd(reinterpret_cast<unsigned long long*>(address), amount));
  } else {
    return atomicAdd(address, amount);
  }
#else
  return __atomic_fetch_add(address, amount, __ATOMIC_RELAXED);
#endif
}

// Returns the value before.
RS_SHARED uint32_t exchange(uint32_t* address, uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(address, value);
#else
  return __atomic_exchange_n(address, value, __ATOMIC_RELAXED);
#endif
}

// Stores `desired` if the value is `expected`, and says whether it did.
template <class T>
RS_SHARED bool replaceIfEqual(T* address, T expected, T desired) {
#ifdef __CUDA_ARCH__
  return atomicCAS(address, expected, desired) == expected;
#else
  return __atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
}

RS_SHARED void raiseTo(int32_t* address, int32_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(address, value);
#else
  for (int32_t seen = __atomic_load_n(address, __ATOMIC_RELAXED); seen < value;) {
    if (__atomic_compare_exchange_n(address, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return;
  }
#endif
}

// For values that other threads of the same launch may be writing.
template <class T>
RS_SHARED T loadShared(const T* address) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T*>(address);
#else
  return __atomic_load_n(address, __ATOMIC_RELAXED);
#endif
}

template <class T>
RS_SHARED void storeShared(T* address, T value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile T*>(address) = value;
#else
  __atomic_store_n(address, value, __ATOMIC_RELAXED);
#endif
}

}  // namespace resurface::gpu
