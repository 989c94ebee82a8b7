cmake_minimum_required(VERSION 3.25)
project(resurface VERSION 0.3.0 LANGUAGES C CXX)

option(RESURFACE_CUDA "Build the CUDA drivers if nvcc is found" ON)
option(RESURFACE_SURF "Include SURF, which US patent 8,165,401 covers; without it, SIFT is the default" ON)
option(RESURFACE_PYTHON "Build the Python package" OFF)
option(RESURFACE_TESTS "Build the tests" OFF)
option(RESURFACE_BENCHMARKS "Build the benchmarks" OFF)
option(RESURFACE_ARCHIVE "Install the libraries that are needed too, and pack an archive in place of a .deb" OFF)
option(RESURFACE_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/compilers.cmake)
include(cmake/cuda.cmake)
include(cmake/modules.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/unity.cmake)
include(cmake/library.cmake)

foreach(folder gpu geometry features matching densify datasets pipeline tools)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)

if(RESURFACE_TESTS)
  enable_testing()
  add_subdirectory(examples/reconstruct)
  add_subdirectory(tests)
endif()

if(RESURFACE_PYTHON)
  add_subdirectory(python)
endif()
