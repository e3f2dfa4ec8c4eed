# Our libcudart and libcuda, which a check puts before NVIDIA's. They declare what they need, so they build with no toolkit.


# Every function in NVIDIA's interface that we do not define ends the check with its name.
function(bufscope_lacking_functions folder result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/names.txt)
  file(READ ${folder}/names.txt names)
  string(REGEX REPLACE "([A-Za-z0-9_]+)" "[[gnu::weak]] void \\1() { bufscope::gpu::lack_function(\"\\1\"); }\n" functions "${names}")
  file(CONFIGURE OUTPUT ${folder}_lacking.cpp
       CONTENT "#include \"app/inject/gpu/call.hpp\"\nextern \"C\" {\n@functions@}\n" @ONLY)
  set(${result} ${CMAKE_CURRENT_BINARY_DIR}/${folder}_lacking.cpp PARENT_SCOPE)
endfunction()



file(GLOB runtime_api_sources CONFIGURE_DEPENDS runtime_api/*.cpp)
list(FILTER runtime_api_sources EXCLUDE REGEX major.cpp$)
bufscope_lacking_functions(runtime_api lacking)
add_library(runtime_api OBJECT ${runtime_api_sources} ${lacking})
set_target_properties(runtime_api PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(runtime_api PRIVATE bufscope_options bufscope-gpu)
foreach(major 12 13)
  add_library(cudart${major} SHARED runtime_api/major.cpp)
  bufscope_simulator_library(cudart${major})
  set_target_properties(cudart${major} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${major})
  target_compile_definitions(cudart${major} PRIVATE BUFSCOPE_CUDA_MAJOR=${major})
  file(CONFIGURE OUTPUT cudart${major}.map CONTENT "libcudart.so.${major} { global: cuda*; __cuda*; local: *; };\n")
  target_link_options(cudart${major} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/cudart${major}.map)
  target_link_libraries(cudart${major} PRIVATE runtime_api bufscope-gpu)
endforeach()

file(GLOB driver_api_sources CONFIGURE_DEPENDS driver_api/*.cpp)
bufscope_lacking_functions(driver_api lacking)
add_library(driver_api SHARED ${driver_api_sources} ${lacking})
bufscope_simulator_library(driver_api)
set_target_properties(driver_api PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
target_link_libraries(driver_api PRIVATE bufscope-gpu ${CMAKE_DL_LIBS})

add_library(bufscope-compilers SHARED compiler_shim.cpp)
bufscope_simulator_library(bufscope-compilers)
target_compile_options(bufscope-compilers PRIVATE -fno-sanitize=all)
target_link_options(bufscope-compilers PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
