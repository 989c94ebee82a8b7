resurface_library(gpu
  PRIVATE OpenMP::OpenMP_CXX PkgConfig::xxhash)
target_include_directories(resurface_gpu PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(resurface_gpu PUBLIC RESURFACE_HAS_CUDA=$<BOOL:${RESURFACE_HAS_CUDA}>)
