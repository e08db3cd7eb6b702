# The MuJoCo backend, the isolation probe, the listener and the holder need only the C library.
# The core carries their bytes (src/process/programs.h) and writes them into a sandbox, so no kind of
# install has to find them.
add_executable(mujoco_program backends/mujoco/main.c backends/service.c)
target_link_libraries(mujoco_program PRIVATE m ${CMAKE_DL_LIBS})
add_executable(listener_program backends/listener/main.c)
add_executable(holder_program backends/holder/main.c)
add_executable(probe_program backends/probe/main.c)

set(text "#include \"process/programs.h\"\n")
set(program_paths "")
foreach(name holder_program listener_program mujoco_program probe_program)
  target_include_directories(${name} PRIVATE backends src)
  # A sanitizer cannot start under the sandbox's limit on address space.
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all -s)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/carried)
  set(path ${PROJECT_BINARY_DIR}/carried/${name})
  string(APPEND text
    "__asm__(\".pushsection .rodata\\n${name}_start: .incbin \\\"${path}\\\"\\n"
    "${name}_end:\\n.popsection\");\n"
    "extern const char ${name}_start[] __attribute__((visibility(\"hidden\")));\n"
    "extern const char ${name}_end[] __attribute__((visibility(\"hidden\")));\n"
    "const ee_program ee_${name} = {${name}_start, ${name}_end};\n")
  list(APPEND program_paths ${path})
endforeach()

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/programs.c CONTENT "${text}")
set_source_files_properties(${PROJECT_BINARY_DIR}/generated/programs.c
                            PROPERTIES OBJECT_DEPENDS "${program_paths}")
target_sources(echoexam_core PRIVATE ${PROJECT_BINARY_DIR}/generated/programs.c)
target_link_libraries(echoexam_core PUBLIC ${CMAKE_DL_LIBS})
add_dependencies(echoexam_core holder_program listener_program mujoco_program probe_program)
