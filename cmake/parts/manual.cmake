# The manual page and the completion scripts, which the command itself writes.
if(SKBUILD OR CMAKE_CROSSCOMPILING OR ECHOEXAM_SANITIZE)
  return()
endif()
add_custom_command(TARGET echoexam_command POST_BUILD
  COMMAND echoexam_command man > echoexam.1
  COMMAND echoexam_command completion bash > echoexam.bash
  COMMAND echoexam_command completion fish > echoexam.fish)
install(FILES ${PROJECT_BINARY_DIR}/echoexam.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/echoexam.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME echoexam)
install(FILES ${PROJECT_BINARY_DIR}/echoexam.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
