# Builds against an installed resurface; tests/install_test.sh runs it.
cmake_minimum_required(VERSION 3.25)
project(installed CXX)
find_package(resurface 0.1 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_path(OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_path(PCL_INCLUDE pcl/pcl_config.h PATH_SUFFIXES pcl pcl-1.13 pcl-1.14 pcl-1.15 REQUIRED)


add_executable(host_program host_program.cpp)
target_link_libraries(host_program PRIVATE resurface::resurface Eigen3::Eigen)

# Each public header alone.
file(GLOB headers RELATIVE ${CMAKE_PREFIX_PATH}/include ${CMAKE_PREFIX_PATH}/include/resurface/*.h)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND sources ${PROJECT_BINARY_DIR}/${header}.cpp)
endforeach()


add_library(headers OBJECT ${sources})
target_link_libraries(headers PRIVATE resurface::resurface Eigen3::Eigen)
target_include_directories(headers SYSTEM PRIVATE ${OPENCV_INCLUDE} ${PCL_INCLUDE})
