find_package(benchmark REQUIRED)
pkg_check_modules(maxflow REQUIRED IMPORTED_TARGET maxflow)
find_library(OPENCV_CALIB3D opencv_calib3d REQUIRED)
find_library(OPENCV_FEATURES2D opencv_features2d REQUIRED)
# PCL's own CMake package would also link VTK and Qt.
find_path(PCL_INCLUDE pcl/pcl_config.h PATH_SUFFIXES pcl pcl-1.13 pcl-1.14 pcl-1.15 REQUIRED)

add_executable(resurface_bench affine.cpp cuts.cpp detail.cpp filters.cpp labelling.cpp main.cpp match_voting.cpp
  photos.cpp surf.cpp voting.cpp)
resurface_group_sources(resurface_bench)
if(RESURFACE_HAS_CUDA)
  target_sources(resurface_bench PRIVATE blur_variants_cuda.cu cut_variants_cuda.cu)
endif()
target_include_directories(resurface_bench SYSTEM PRIVATE ${PCL_INCLUDE})
target_link_libraries(resurface_bench PRIVATE resurface::commands benchmark::benchmark fmt::fmt opencv ${OPENCV_FEATURES2D}
  ${OPENCV_CALIB3D} PkgConfig::maxflow Eigen3::Eigen pcl_common pcl_features pcl_filters pcl_search)
set_target_properties(resurface_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(resurface_site_score site/score.cpp)
target_link_libraries(resurface_site_score PRIVATE resurface::pipeline fmt::fmt)
set_target_properties(resurface_site_score PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(resurface_quality quality/main.cpp)
target_link_libraries(resurface_quality PRIVATE resurface_scores CLI11::CLI11 fmt::fmt)
set_target_properties(resurface_quality PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
