# The shared library, and what `cmake --install` puts in place. A wheel brings its own files.
if(SKBUILD)
  return()
endif()

# Sources are compiled with hidden visibility, so only what is marked EE_API is exported.
add_library(echoexam_shared SHARED $<TARGET_OBJECTS:echoexam_core>)
target_link_libraries(echoexam_shared PRIVATE echoexam_core)
target_link_options(echoexam_shared PRIVATE LINKER:--as-needed)
target_include_directories(echoexam_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(echoexam_shared PROPERTIES OUTPUT_NAME echoexam EXPORT_NAME echoexam
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

if(ECHOEXAM_TESTS)
  add_executable(batch_example examples/batch/main.c)
  target_link_libraries(batch_example PRIVATE echoexam_core)
endif()

install(TARGETS echoexam_command)
install(TARGETS echoexam_shared EXPORT echoexam)
install(DIRECTORY include/echoexam TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/echoexam)
write_basic_package_version_file(echoexamConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT echoexam NAMESPACE echoexam:: FILE echoexamConfig.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/echoexamConfigVersion.cmake DESTINATION ${package_dir})

# Paths start from the file's own folder, so `cmake --install --prefix` needs no new configuration.
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/echoexam.pc.in echoexam.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/echoexam.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
