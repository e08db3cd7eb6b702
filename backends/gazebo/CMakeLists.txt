# The Gazebo backend is built apart from the rest, by scripts/backends/gazebo, and installed into
# the conda prefix whose libraries it links.
cmake_minimum_required(VERSION 3.22)
project(echoexam_gazebo LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_BUILD_TYPE Release) # conda-forge's Abseil has only the symbols of a build with NDEBUG
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(prefix ${CMAKE_INSTALL_PREFIX})

set(sources main.cc ../service.c ../service.h ../../src/worlds/room/rays.h)
set(digests "")
foreach(source ${sources})
  file(SHA256 ${PROJECT_SOURCE_DIR}/${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest ${digests})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})

# Gazebo's CMake package needs the headers of OpenGL, which a server never uses.
set(includes sim8 sdformat14 math7 utils2 plugin2 transport13 msgs10 common5 cmake3)
list(TRANSFORM includes PREPEND ${prefix}/include/gz/)
set(libraries gz-sim8 sdformat14 gz-math7 gz-utils2 gz-plugin2 gz-msgs10 gz-common5
              gz-common5-events protobuf)

add_executable(echoexam-gazebo main.cc ../service.c)
target_compile_options(echoexam-gazebo PRIVATE -O2 -Wall -Wextra -ffp-contract=off)
target_compile_definitions(echoexam-gazebo PRIVATE SOURCE_SHA256="${digest}")
target_include_directories(echoexam-gazebo PRIVATE .. ../../src)
target_include_directories(echoexam-gazebo SYSTEM PRIVATE ${includes} ${prefix}/include)
target_link_directories(echoexam-gazebo PRIVATE ${prefix}/lib)
target_link_libraries(echoexam-gazebo PRIVATE ${libraries})
target_link_options(echoexam-gazebo PRIVATE -Wl,--copy-dt-needed-entries)
set_target_properties(echoexam-gazebo PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS echoexam-gazebo DESTINATION bin)
