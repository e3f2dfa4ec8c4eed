find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(fmt REQUIRED)

add_executable(bufscope-cli capture_command.cpp check_command.cpp cli.cpp cli_options.cpp experiment_commands.cpp inspect_command.cpp
               recording_commands.cpp selftest_command.cpp sweep_command.cpp teaching_commands.cpp worker_command.cpp)
target_link_libraries(bufscope-cli PRIVATE bufscope_options bufscope_backends CLI11::CLI11
                      nlohmann_json::nlohmann_json)
bufscope_compile_by_folder(bufscope-cli)
bufscope_packable(bufscope-cli)
install(TARGETS bufscope-cli)

add_subdirectory(inject)
add_dependencies(bufscope-cli bufscope-layer)

if(BUFSCOPE_WINDOW)
  add_executable(bufscope window.cpp)
  target_link_libraries(bufscope PRIVATE bufscope_options bufscope_ui)
  add_dependencies(bufscope bufscope-cli)
  install(TARGETS bufscope)
endif()
