set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The static libraries also make up the installed shared one.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()

# A fused multiply-add rounds once, so the compiler must not choose where one happens.
set(cxx_flags -ffp-contract=off -fno-math-errno -fno-semantic-interposition -Wall -Wextra -Wshadow)
set(cuda_flags -std=c++20 --fmad=false --expt-relaxed-constexpr --default-stream=per-thread
               -Xcompiler=-ffp-contract=off,-Wall)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^13[.]")
  list(APPEND cxx_flags -Wno-dangling-reference)  # this version takes a view's pixels for parts of the view
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # As on x86-64: char has a sign, and Eigen fuses nothing. GCC's notes on calling conventions concern version 10.
  list(APPEND cxx_flags -fsigned-char -U__ARM_FEATURE_FMA -Wno-psabi)
  list(APPEND cuda_flags -Xcompiler=-fsigned-char)
endif()
if(RESURFACE_WERROR)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags --Werror=all-warnings)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
