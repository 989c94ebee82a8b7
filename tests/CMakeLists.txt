find_package(GTest REQUIRED)

# For tools/check-arm64. The other tests need many more libraries, and start the program.
if(CMAKE_CROSSCOMPILING)
  add_executable(resurface_digests digest_test.cpp support.cpp)
  target_link_libraries(resurface_digests PRIVATE resurface::datasets resurface::densify resurface::matching
    GTest::gmock_main fmt::fmt)
  target_compile_definitions(resurface_digests PRIVATE RESURFACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  return()
endif()

pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(lib3mf REQUIRED IMPORTED_TARGET lib3MF)
pkg_check_modules(maxflow REQUIRED IMPORTED_TARGET maxflow)
find_library(OPENCV_CALIB3D opencv_calib3d REQUIRED)
find_path(PCL_INCLUDE pcl/pcl_config.h PATH_SUFFIXES pcl pcl-1.13 pcl-1.14 pcl-1.15 REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /tests/installed/)
add_executable(resurface_tests ${sources})
resurface_group_sources(resurface_tests)
target_link_libraries(resurface_tests PRIVATE resurface::commands resurface_scores GTest::gmock_main fmt::fmt
  nlohmann_json::nlohmann_json Ceres::ceres Eigen3::Eigen opencv PkgConfig::exif PkgConfig::heif PkgConfig::maxflow
  PkgConfig::lib3mf ${OPENCV_CALIB3D} pcl_common)
target_include_directories(resurface_tests SYSTEM PRIVATE ${PCL_INCLUDE})
target_compile_definitions(resurface_tests PRIVATE RESURFACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests' own code need not be quick, and this halves the time to compile it.
target_compile_options(resurface_tests PRIVATE -O1)
# Beside the program, which the command-line tests look for there.
set_target_properties(resurface_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(resurface_tests resurface)

# Tests run side by side, and threads that spin while they wait would starve one another.
gtest_discover_tests(resurface_tests DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

add_test(NAME CudaChoice COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda_choice_test.sh)
add_test(NAME Setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup_test.sh)
add_test(NAME Install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR})
file(GLOB page_tests CONFIGURE_DEPENDS web/*.test.mjs)
foreach(file IN LISTS page_tests)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME Pages.${name} COMMAND node --test ${file})
  set_tests_properties(Pages.${name} PROPERTIES ENVIRONMENT "RESURFACE=$<TARGET_FILE:resurface>;OMP_WAIT_POLICY=passive")
endforeach()
