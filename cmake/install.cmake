# `cmake --install` and `cpack`: the program, its links, shell completion, the manual, and the libraries as one shared library.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libraries compat pipeline datasets densify matching features geometry gpu)
list(TRANSFORM libraries PREPEND resurface_ OUTPUT_VARIABLE archives)
list(INSERT archives 1 resurface_commands)  # each before those that it uses, or it would be linked twice
list(JOIN archives "," joined_archives)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(resurface_shared SHARED ${PROJECT_BINARY_DIR}/empty.cpp)
add_library(resurface::resurface ALIAS resurface_shared)
target_link_libraries(resurface_shared PRIVATE ${archives})
set_target_properties(resurface_shared PROPERTIES OUTPUT_NAME resurface EXPORT_NAME resurface VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,${joined_archives}")
target_include_directories(resurface_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/resurface>)
target_compile_features(resurface_shared INTERFACE cxx_std_20)
target_compile_options(resurface_shared INTERFACE -ffp-contract=off)
target_compile_definitions(resurface_shared INTERFACE RESURFACE_HAS_CUDA=$<BOOL:${RESURFACE_HAS_CUDA}>
                           RESURFACE_HAS_SURF=$<BOOL:${RESURFACE_SURF}>)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/resurface)
write_basic_package_version_file(resurfaceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS resurface)
install(TARGETS resurface_shared EXPORT resurface)
install(EXPORT resurface NAMESPACE resurface:: FILE resurfaceConfig.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/resurfaceConfigVersion.cmake DESTINATION ${package_folder})
install(DIRECTORY include/resurface TYPE INCLUDE)
install(DIRECTORY ${libraries} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/resurface FILES_MATCHING PATTERN *.h PATTERN web EXCLUDE)
install(DIRECTORY tools/cli/cmvs tools/cli/tool DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/resurface/tools/cli
        FILES_MATCHING PATTERN *.h)
include(cmake/compat.cmake)
foreach(link pmvs2 cmvs genOption)
  file(CREATE_LINK resurface ${PROJECT_BINARY_DIR}/${link} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${link} TYPE BIN)
endforeach()
install(FILES tools/completion/resurface.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME resurface)
install(FILES tools/completion/_resurface DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
configure_file(tools/cli/resurface.1 resurface.1 @ONLY)
file(ARCHIVE_CREATE OUTPUT ${PROJECT_BINARY_DIR}/resurface.1.gz PATHS ${PROJECT_BINARY_DIR}/resurface.1 FORMAT raw
     COMPRESSION GZip)
install(FILES ${PROJECT_BINARY_DIR}/resurface.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The resurface developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "photos to cameras, a point cloud and a textured mesh")
set(CPACK_PACKAGE_DESCRIPTION "Photogrammetry that writes the same bytes on any GPU or CPU, with its C++ library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libheif-plugin-libde265)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
set(CPACK_RESURFACE_LAZY_LIBRARIES ${RESURFACE_LAZY_LIBRARIES})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/deb_depends.cmake)
if(RESURFACE_ARCHIVE)
  include(cmake/archive.cmake)
endif()
include(CPack)
