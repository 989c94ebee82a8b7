add_executable(resurface main.cpp tool_commands.cpp)
target_link_libraries(resurface PRIVATE resurface::pipeline CLI11::CLI11 fmt::fmt)
target_compile_definitions(resurface PRIVATE RESURFACE_VERSION="${PROJECT_VERSION}")
set_target_properties(resurface PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(RESURFACE_BENCHMARKS)
  add_subdirectory(bench)
endif()
