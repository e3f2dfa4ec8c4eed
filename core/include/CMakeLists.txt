# bufscope::core: the public headers, for find_package and FetchContent alike.
add_library(bufscope_headers INTERFACE)
add_library(bufscope::core ALIAS bufscope_headers)
set_target_properties(bufscope_headers PROPERTIES EXPORT_NAME core)
target_compile_features(bufscope_headers INTERFACE cxx_std_20)
target_include_directories(bufscope_headers INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(bufscope-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/bufscope)
install(DIRECTORY bufscope TYPE INCLUDE)
install(TARGETS bufscope_headers EXPORT bufscope INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT bufscope NAMESPACE bufscope:: FILE bufscope-config.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bufscope-config-version.cmake DESTINATION ${package_folder})
