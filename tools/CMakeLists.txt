# The work of the `tool` and CMVS commands, which the tests call too.
resurface_library(commands FOLDERS cli/cmvs cli/tool PUBLIC resurface::pipeline PRIVATE fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp viewer/*.cpp)
add_executable(resurface ${sources})
resurface_group_sources(resurface)
target_link_libraries(resurface PRIVATE resurface::commands CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  PkgConfig::httplib PkgConfig::zip)
# Only start.js does anything as it loads, so it comes last.
file(GLOB scripts CONFIGURE_DEPENDS viewer/web/*.js)
list(FILTER scripts EXCLUDE REGEX /start[.]js$)
resurface_embed(resurface viewerScript ${THREE_JS}/examples/js/loaders/GLTFLoader.js ${scripts} viewer/web/start.js)
resurface_embed(resurface viewerStyle viewer/web/viewer.css)
target_compile_definitions(resurface PRIVATE RESURFACE_VERSION="${PROJECT_VERSION}")
set_target_properties(resurface PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The tests score with these too.
if(RESURFACE_BENCHMARKS OR RESURFACE_TESTS)
  add_library(resurface_scores STATIC bench/quality/holdout.cpp bench/quality/truth.cpp)
  target_link_libraries(resurface_scores PUBLIC resurface::pipeline PRIVATE opencv Eigen3::Eigen)
endif()

if(RESURFACE_BENCHMARKS)
  add_subdirectory(bench)
endif()

# Compiled so that it is checked; tools/fuzz/run builds it for use.
if(RESURFACE_TESTS)
  add_library(resurface_fuzz OBJECT fuzz/fuzz.cpp)
  target_link_libraries(resurface_fuzz PRIVATE resurface::datasets)
endif()
