# Enables CUDA if it can work here, and otherwise says why not.
include(${CMAKE_CURRENT_LIST_DIR}/cuda_choice.cmake)

set(RESURFACE_HAS_CUDA OFF)
if(NOT RESURFACE_CUDA)
  return()
endif()

find_program(RESURFACE_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc NO_CACHE HINTS ENV CUDA_PATH
             PATHS /usr/local/cuda PATH_SUFFIXES bin)
resurface_choose_cuda(${RESURFACE_NVCC})
if(NOT cuda_architectures)
  message(NOTICE "resurface: building for the CPU only, since ${cuda_obstacle}.")
  return()
endif()

set(CMAKE_CUDA_COMPILER ${RESURFACE_NVCC})
set(CMAKE_CUDA_ARCHITECTURES ${cuda_architectures})
enable_language(CUDA)
# CMake 3.25 does not know CUDA_STANDARD 20, and would otherwise derive it from the C++ standard.
set(CMAKE_CUDA_STANDARD_REQUIRED OFF)
set(RESURFACE_HAS_CUDA ON)
message(STATUS "resurface: CUDA drivers for ${CMAKE_CUDA_ARCHITECTURES}")
