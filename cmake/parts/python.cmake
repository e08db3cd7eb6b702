# The extension module echoexam._native: for a wheel, and for the tests and benchmarks.
if(NOT SKBUILD AND (NOT ECHOEXAM_TESTS OR ECHOEXAM_SANITIZE))
  return()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB native_sources CONFIGURE_DEPENDS python/native/*.c)
Python_add_library(echoexam_python MODULE ${native_sources})
target_compile_definitions(echoexam_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(echoexam_python PRIVATE echoexam_core)
target_link_options(echoexam_python PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
set(package ${PROJECT_BINARY_DIR}/python/echoexam)
set_target_properties(echoexam_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS echoexam_python DESTINATION echoexam COMPONENT python)
  install(TARGETS echoexam_command DESTINATION echoexam_command COMPONENT python)
  # Libraries that the loader would not find by itself, such as conda's, are found where they were.
  set_target_properties(echoexam_python echoexam_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(ECHOEXAM_CARRY_BUBBLEWRAP)
    install(PROGRAMS ${ECHOEXAM_CARRY_BUBBLEWRAP} DESTINATION echoexam_command COMPONENT python)
    set_source_files_properties(src/process/bubblewrap.c PROPERTIES COMPILE_DEFINITIONS
                                EE_CARRIED_BUBBLEWRAP="../echoexam_command/bwrap")
  endif()
  return()
endif()

# With links to the sources beside the module, PYTHONPATH=build/python is the whole package.
set(sources ${PROJECT_SOURCE_DIR}/python/echoexam)
file(GLOB entries RELATIVE ${sources} CONFIGURE_DEPENDS ${sources}/*)
list(REMOVE_ITEM entries __pycache__)
file(MAKE_DIRECTORY ${package})
foreach(entry ${entries})
  file(CREATE_LINK ${sources}/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
