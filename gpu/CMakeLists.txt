resurface_library(gpu
  SOURCES device.cpp digest.cpp launch.cpp memory.cpp primitives.cpp shelf.cpp steps.cpp tasks.cpp
  CUDA primitives_cuda.cu runtime_cuda.cu
  PRIVATE OpenMP::OpenMP_CXX PkgConfig::xxhash)
target_include_directories(resurface_gpu PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(resurface_gpu PUBLIC RESURFACE_HAS_CUDA=$<BOOL:${RESURFACE_HAS_CUDA}>)
