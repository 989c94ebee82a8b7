find_package(benchmark REQUIRED)
find_library(OPENCV_FEATURES2D opencv_features2d REQUIRED)

add_executable(resurface_bench affine.cpp filters.cpp main.cpp surf.cpp)
if(RESURFACE_HAS_CUDA)
  target_sources(resurface_bench PRIVATE blur_variants_cuda.cu)
endif()
target_link_libraries(resurface_bench PRIVATE resurface::pipeline benchmark::benchmark fmt::fmt opencv ${OPENCV_FEATURES2D})
set_target_properties(resurface_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
