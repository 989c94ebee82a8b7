# resurface_module(NAME LIBRARY...) builds datasets/modules/NAME.cpp into a module that links those libraries.
# datasets/io/module.h loads it, from a folder that the run path of every program and library names.
include(GNUInstallDirs)
set(module_folder resurface-${PROJECT_VERSION})
list(APPEND CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/modules)

function(resurface_module name)
  set(target resurface_${name})
  add_library(${target} MODULE ${PROJECT_SOURCE_DIR}/datasets/modules/${name}.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules UNITY_BUILD OFF
                        INSTALL_RPATH_USE_LINK_PATH ON)
  # The callers need only the headers.
  foreach(library IN LISTS ARGN)
    target_include_directories(resurface_datasets SYSTEM PRIVATE $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()
  add_dependencies(resurface_datasets ${target})
  set_property(GLOBAL APPEND PROPERTY RESURFACE_MODULES ${target})
endfunction()
