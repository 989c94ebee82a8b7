resurface_library(datasets EXCLUDE ^modules/
  PUBLIC resurface::geometry
  PRIVATE Boost::headers ICU::uc fmt::fmt nlohmann_json::nlohmann_json opencv_base PkgConfig::geographiclib PkgConfig::lzf PkgConfig::jpeg
          PkgConfig::lcms PkgConfig::png PkgConfig::pugixml PkgConfig::zip PkgConfig::zlib ${CMAKE_DL_LIBS})

resurface_module(ceres Ceres::ceres)
resurface_module(imgcodecs opencv)
foreach(name assimp gdal heif proj raw)
  resurface_module(${name} PkgConfig::${name})
endforeach()
if(PCL_INCLUDE AND PCL_COMMON AND PCL_FEATURES AND PCL_KDTREE AND PCL_SEARCH AND PCL_REGISTRATION)
  add_library(pcl_parts INTERFACE IMPORTED)
  target_include_directories(pcl_parts INTERFACE ${PCL_INCLUDE})
  target_link_libraries(pcl_parts INTERFACE ${PCL_REGISTRATION} ${PCL_FEATURES} ${PCL_SEARCH} ${PCL_KDTREE} ${PCL_COMMON}
                        Eigen3::Eigen Boost::headers)
  resurface_module(pcl pcl_parts)
  target_compile_options(resurface_pcl PRIVATE -Wno-array-bounds)  # GCC 12 errs about Eigen's umeyama()
  target_compile_definitions(resurface_pcl PRIVATE $<TARGET_PROPERTY:resurface_gpu,INTERFACE_COMPILE_DEFINITIONS>)
endif()
if(LASZIP_INCLUDE AND LASZIP)
  add_library(laszip INTERFACE IMPORTED)
  target_include_directories(laszip INTERFACE ${LASZIP_INCLUDE})
  target_link_libraries(laszip INTERFACE ${LASZIP})
  resurface_module(laszip laszip)
  # One that lies in the build folder is installed beside its module, so that an installation outlasts the checkout.
  cmake_path(GET LASZIP PARENT_PATH laszip_folder)
  if(laszip_folder STREQUAL ${PROJECT_BINARY_DIR}/laszip/lib AND NOT RESURFACE_ARCHIVE)
    install(DIRECTORY ${laszip_folder}/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/${module_folder} FILES_MATCHING
            PATTERN "liblaszip.so*")
    set_target_properties(resurface_laszip PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
  target_compile_definitions(resurface_datasets PRIVATE RESURFACE_LASZIP)
endif()
