# It is loaded into other people's programs, so it brings its own C++ runtime, links no driver and exports three names.
file(GLOB layer_sources CONFIGURE_DEPENDS common/*.cpp opencl_layer/*.cpp)
add_library(bufscope-layer MODULE ${layer_sources})
target_include_directories(bufscope-layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(bufscope-layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
# A sanitizer's runtime cannot be loaded into a program that was built without it.
target_compile_options(bufscope-layer PRIVATE -fno-sanitize=all)
target_link_libraries(bufscope-layer PRIVATE bufscope_options bufscope::core)
target_link_options(bufscope-layer PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc LINKER:-z,nodelete
                    LINKER:-z,defs LINKER:--gc-sections LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/opencl_layer/exports.map)
# bufscope-cli looks for it in ../lib/bufscope.
set_target_properties(bufscope-layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bufscope)
cmake_path(REPLACE_FILENAME CMAKE_INSTALL_BINDIR lib/bufscope OUTPUT_VARIABLE layer_folder)
install(TARGETS bufscope-layer DESTINATION ${layer_folder})

add_subdirectory(cuda)
