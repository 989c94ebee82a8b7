# Run by cpack. dpkg-shlibdeps sees only linked libraries, so the packages of the lazy ones are added here.
if(CPACK_GENERATOR STREQUAL DEB)
  execute_process(COMMAND dpkg-query --search ${CPACK_RESURFACE_LAZY_LIBRARIES} OUTPUT_VARIABLE owners
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE ":[^\n]*" "" owners "${owners}")
  string(REPLACE "\n" ", " CPACK_DEBIAN_PACKAGE_DEPENDS "${owners}")
endif()
