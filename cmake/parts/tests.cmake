# tests/**/test_*.c are cmocka programs. tests/**/drive_*.c are programs through which pytest
# holds internal code against an oracle. bench/*.c are the C sides of the benchmarks.
if(NOT ECHOEXAM_TESTS)
  return()
endif()
enable_testing()
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS tests/support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC tests)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC echoexam_core PkgConfig::CMOCKA)

file(GLOB_RECURSE programs CONFIGURE_DEPENDS tests/test_*.c tests/drive_*.c bench/*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
  if(name MATCHES "^test_")
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()
