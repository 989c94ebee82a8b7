# A version given to find_package also rules out later major versions, and for meshoptimizer any other at all.
macro(resurface_find_at_least package version)
  find_package(${package} REQUIRED NO_MODULE)
  if(${package}_VERSION VERSION_LESS ${version})
    message(FATAL_ERROR "${${package}_DIR} holds ${package} ${${package}_VERSION}. Install ${version} or later.")
  endif()
endmacro()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
resurface_find_at_least(Eigen3 3.4)
resurface_find_at_least(meshoptimizer 0.18)
resurface_find_at_least(Ceres 2.1)
find_package(Boost REQUIRED NO_MODULE)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)  # or fmt/core.h lacks fmt::format
endif()
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(gdal REQUIRED IMPORTED_TARGET gdal)
pkg_check_modules(geographiclib REQUIRED IMPORTED_TARGET geographiclib)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(heif REQUIRED IMPORTED_TARGET libheif)
pkg_check_modules(jpeg REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(lcms REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(proj REQUIRED IMPORTED_TARGET proj)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(raw REQUIRED IMPORTED_TARGET libraw_r)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Debian splits cpp-httplib into a header and a library. Elsewhere it is the header alone.
pkg_check_modules(httplib IMPORTED_TARGET cpp-httplib)
if(NOT httplib_FOUND)
  find_path(HTTPLIB_INCLUDE httplib.h REQUIRED)
  add_library(PkgConfig::httplib INTERFACE IMPORTED)
  target_include_directories(PkgConfig::httplib INTERFACE ${HTTPLIB_INCLUDE})
endif()

# Optional, and not in Debian 12: tools/check puts conda-forge's into the build folder.
find_path(LASZIP_INCLUDE laszip/laszip_api.h HINTS ${PROJECT_BINARY_DIR}/laszip/include)
find_library(LASZIP laszip HINTS ${PROJECT_BINARY_DIR}/laszip/lib)

# Optional, for `compare`. PCL's own CMake package would also link VTK and Qt.
find_path(PCL_INCLUDE pcl/pcl_config.h PATH_SUFFIXES pcl pcl-1.13 pcl-1.14 pcl-1.15)
foreach(part common features kdtree search registration)
  string(TOUPPER PCL_${part} variable)
  find_library(${variable} pcl_${part})
endforeach()

# Plain scripts, which three.js had until release 147.
set(three_folders share/javascript/three share/threejs share/threejs/build)
find_path(THREE_JS examples/js/controls/OrbitControls.js PATH_SUFFIXES ${three_folders} REQUIRED)
find_file(THREE_JS_CORE three.min.js PATH_SUFFIXES ${three_folders} REQUIRED)

# Debian ships OpenCV's CMake package only with all of its modules, some 500 packages; three modules are enough.
find_path(OPENCV_INCLUDE opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_IMGCODECS opencv_imgcodecs REQUIRED)
find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)
add_library(opencv_base INTERFACE IMPORTED)
target_include_directories(opencv_base INTERFACE ${OPENCV_INCLUDE})
target_link_libraries(opencv_base INTERFACE ${OPENCV_IMGPROC} ${OPENCV_CORE})
# With the codecs, which only their module, the tests and the benchmarks link.
add_library(opencv INTERFACE IMPORTED)
target_link_libraries(opencv INTERFACE ${OPENCV_IMGCODECS} opencv_base)

# The marker detector moved in OpenCV 4.7.
if(EXISTS ${OPENCV_INCLUDE}/opencv2/objdetect/aruco_detector.hpp)
  find_library(OPENCV_ARUCO opencv_objdetect REQUIRED)
else()
  find_library(OPENCV_ARUCO opencv_aruco REQUIRED)
endif()
add_library(aruco INTERFACE IMPORTED)
target_link_libraries(aruco INTERFACE ${OPENCV_ARUCO} opencv_base)

