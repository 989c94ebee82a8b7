# Most of the time to compile a file goes into its headers, so each directory's files are compiled as one unit.
# Turn that off in a folder where you edit, since a change then compiles only its own file.
option(CMAKE_UNITY_BUILD "Compile each directory's files as one unit" ON)

# resurface_group_sources(TARGET) sorts the target's C++ files into those units.
function(resurface_group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "[.]cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE folder)
    cmake_path(REMOVE_FILENAME folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
