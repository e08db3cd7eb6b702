# The example agent in C is held to our warnings and linters. Its test builds it as a user would.
if(ECHOEXAM_TESTS)
  add_library(example_c_agent OBJECT examples/c-agent/agent.c)
  target_link_libraries(example_c_agent PRIVATE PkgConfig::DEPENDENCIES)
endif()
