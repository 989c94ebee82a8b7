# The Python package's extension, over the shared library.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
pybind11_add_module(_native NO_EXTRAS ${sources})
resurface_group_sources(_native)
target_link_libraries(_native PRIVATE resurface::resurface)
target_compile_definitions(_native PRIVATE RESURFACE_VERSION="${PROJECT_VERSION}")
target_compile_options(_native PRIVATE -O1)  # it only passes arrays on, and compiles sooner so
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY resurface INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})

# In a wheel, the package's folder is the prefix of the whole installation.
if(SKBUILD)
  install(TARGETS _native DESTINATION .)
  return()
endif()

# Otherwise links make the same package in the build folder.
set(package ${CMAKE_CURRENT_BINARY_DIR}/resurface)
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/resurface ${package}/bin/resurface SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/resurface resurface/*.py* resurface/py.typed)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/resurface/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(RESURFACE_TESTS)
  add_test(NAME Python COMMAND Python::Interpreter -m pytest -rs ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(Python PROPERTIES ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};OMP_WAIT_POLICY=passive")
endif()
