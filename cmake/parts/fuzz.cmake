# tests/fuzz/fuzz_*.c are libFuzzer targets. `make fuzz` builds them with Clang; any other test
# build only compiles them, so that they cannot rot.
option(ECHOEXAM_FUZZ "Build the fuzzers; needs Clang" OFF)
file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)

if(ECHOEXAM_FUZZ)
  target_compile_options(echoexam_core PUBLIC -fsanitize=fuzzer-no-link)
  foreach(source ${fuzz_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE echoexam_core -fsanitize=fuzzer)
  endforeach()
elseif(ECHOEXAM_TESTS)
  add_library(fuzz_targets OBJECT ${fuzz_sources})
  target_link_libraries(fuzz_targets PRIVATE echoexam_core)
endif()
