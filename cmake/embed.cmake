# Generates the two sources behind src/base/embedded.h: the files that the command carries, and
# the digest of our own sources that a lock records.

file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     protocols/* src/page/*.css schemas/* python/echoexam/hosts/*.py examples/starter/*
     backends/probe/*.py)
list(FILTER embedded EXCLUDE REGEX "__pycache__")
list(SORT embedded)

set(text "#include \"base/embedded.h\"\n")
set(rows "")
set(embedded_paths "")
foreach(name ${embedded})
  string(MAKE_C_IDENTIFIER "ee_file_${name}" symbol)
  string(APPEND text
    "__asm__(\".pushsection .rodata\\n${symbol}: .incbin \\\"${PROJECT_SOURCE_DIR}/${name}\\\"\\n"
    ".byte 0\\n.popsection\");\n"
    "extern const char ${symbol}[] __attribute__((visibility(\"hidden\")));\n")
  string(APPEND rows "    {\"${name}\", ${symbol}},\n")
  list(APPEND embedded_paths ${PROJECT_SOURCE_DIR}/${name})
endforeach()
string(APPEND text "const ee_embedded_file ee_embedded_files[] = {\n${rows}    {0, 0}};\n")
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/files.c CONTENT "${text}")
set_source_files_properties(${PROJECT_BINARY_DIR}/generated/files.c
                            PROPERTIES OBJECT_DEPENDS "${embedded_paths}")

file(GLOB_RECURSE digested CONFIGURE_DEPENDS src/*.[ch] include/*.h backends/*.[ch] backends/*.cc)
list(APPEND digested ${embedded_paths})
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/digested.txt CONTENT "${digested}")
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/generated/build.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUT=${PROJECT_BINARY_DIR}/generated
          -DVERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/digest.cmake
  DEPENDS ${digested} ${PROJECT_BINARY_DIR}/generated/digested.txt
  VERBATIM)

set(generated_sources ${PROJECT_BINARY_DIR}/generated/files.c
                      ${PROJECT_BINARY_DIR}/generated/build.c)
