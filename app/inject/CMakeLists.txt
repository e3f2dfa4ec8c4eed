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

# What a check loads into a program.
function(bufscope_simulator_library target)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bufscope/sim
                        INSTALL_RPATH "$ORIGIN;$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)
  target_link_libraries(${target} PRIVATE bufscope_options)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-z,defs LINKER:-Bsymbolic-functions)
  install(TARGETS ${target} LIBRARY DESTINATION ${layer_folder}/sim NAMELINK_SKIP)
  add_dependencies(bufscope-cli ${target})
endfunction()

# The simulated device, which all of a program's interfaces share. It is the OpenCL driver too, so that the simulator's
# code is there once.
file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cpp common/*.cpp opencl_driver/*.cpp)
add_library(bufscope-gpu SHARED ${gpu_sources})
bufscope_simulator_library(bufscope-gpu)
bufscope_compile_by_folder(bufscope-gpu)
target_include_directories(bufscope-gpu SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(bufscope-gpu PRIVATE bufscope_facts nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS}
                      PUBLIC bufscope::core fmt::fmt)
target_compile_options(bufscope-gpu PRIVATE -fno-semantic-interposition)

# What an OpenCL loader opens. It is apart, since its functions have the names of the loader's own.
add_library(bufscope-opencl SHARED opencl_icd.cpp)
bufscope_simulator_library(bufscope-opencl)
target_include_directories(bufscope-opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(bufscope-opencl PRIVATE bufscope-gpu)

configure_file(python/sitecustomize.py ${PROJECT_BINARY_DIR}/lib/bufscope/sim/python/sitecustomize.py COPYONLY)
install(FILES python/sitecustomize.py DESTINATION ${layer_folder}/sim/python)

add_subdirectory(cuda)
