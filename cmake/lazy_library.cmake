# resurface_lazy_library(NAME FILE [INCLUDE_FOLDER...]) makes the target lazy::NAME, for a library that is not linked
# but loaded by datasets/io/lazy_library.h. It gives the headers, and the soname as RESURFACE_LAZY_NAME.
# RESURFACE_LAZY_LIBRARIES lists the files for packaging, which cannot find them in the program.
function(resurface_lazy_library name file)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "${file} is not a shared library. Install a shared build of it.")
  endif()
  set(soname ${CMAKE_MATCH_1})
  cmake_path(GET file PARENT_PATH folder)
  string(TOUPPER ${name} upper_name)
  add_library(lazy::${name} INTERFACE IMPORTED)
  target_include_directories(lazy::${name} INTERFACE ${ARGN})
  target_compile_definitions(lazy::${name} INTERFACE RESURFACE_LAZY_${upper_name}="${soname}")
  target_link_directories(lazy::${name} INTERFACE ${folder})  # for the run path
  target_link_libraries(lazy::${name} INTERFACE ${CMAKE_DL_LIBS})
  set(RESURFACE_LAZY_LIBRARIES ${RESURFACE_LAZY_LIBRARIES} ${folder}/${soname} PARENT_SCOPE)
endfunction()
