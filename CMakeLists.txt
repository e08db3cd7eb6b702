cmake_minimum_required(VERSION 3.22)
project(echoexam VERSION 0.2.0 LANGUAGES C)

option(ECHOEXAM_TESTS "Build the tests and benchmarks" OFF)
option(ECHOEXAM_SANITIZE "Build with ASan and UBSan" OFF)
option(ECHOEXAM_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A fused multiply-add rounds differently, so a replay on another machine would not match.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wvla -Wformat=2
                    -Wno-missing-field-initializers -Wno-format-nonliteral)
add_compile_definitions(_GNU_SOURCE)
if(ECHOEXAM_WERROR)
  add_compile_options(-Werror)
endif()
if(ECHOEXAM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPENDENCIES REQUIRED IMPORTED_TARGET
                  jansson>=2.13 libcrypto>=3 libzstd expat libcurl libmicrohttpd>=0.9.71 libseccomp)
find_package(GIF REQUIRED)
find_library(HARU_LIBRARY hpdf REQUIRED)
find_path(HARU_INCLUDE_DIR hpdf.h REQUIRED)
set_source_files_properties(src/page/pdf.c PROPERTIES INCLUDE_DIRECTORIES ${HARU_INCLUDE_DIR})

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
list(REMOVE_ITEM library_sources ${command_sources})
include(cmake/embed.cmake)

# The command, the shared library, the Python module and the tests all link this one archive.
add_library(echoexam_core STATIC ${library_sources} ${generated_sources})
target_include_directories(echoexam_core PUBLIC include src)
target_link_libraries(echoexam_core PUBLIC PkgConfig::DEPENDENCIES GIF::GIF ${HARU_LIBRARY}
                                           Threads::Threads m)

add_executable(echoexam_command ${command_sources})
target_link_libraries(echoexam_command PRIVATE echoexam_core)
set_target_properties(echoexam_command PROPERTIES OUTPUT_NAME echoexam)

file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part ${parts})
  include(${part})
endforeach()
