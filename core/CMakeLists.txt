find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
find_library(BASE64 b64 REQUIRED)
pkg_check_modules(core_libraries REQUIRED IMPORTED_TARGET libjpeg libpng libzstd muparser)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(dwarf REQUIRED IMPORTED_TARGET libdw libelf)

# Kernel sources, and the public headers that NVRTC needs, are compiled in as text.
file(GLOB embedded_files CONFIGURE_DEPENDS device/kernels/source/* include/bufscope/*.hpp)
foreach(path IN LISTS embedded_files)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND embedded_entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded_files})
configure_file(support/embedded.cpp.in embedded.cpp @ONLY)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB backend_sources CONFIGURE_DEPENDS device/cuda/*.cpp device/opencl/*.cpp device/sim/*.cpp lab/worker/backends.cpp)
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS support/*.cpp geometry/*.cpp simulator/*.cpp)
file(GLOB fact_sources CONFIGURE_DEPENDS recording/contents_writer.cpp recording/finding_kind.cpp recording/row_json.cpp
     trace/summary.cpp compilers/cache.cpp compilers/clang.cpp compilers/opencl_program.cpp compilers/options.cpp
     compilers/signature.cpp compilers/source.cpp)
list(REMOVE_ITEM core_sources ${backend_sources} ${runtime_sources} ${fact_sources})

# The simulator rounds where the PTX says so, and nowhere else.
file(GLOB instruction_sources simulator/instructions/*.cpp simulator/textures/*.cpp)
set_source_files_properties(${instruction_sources} PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-math-errno")
# Their loops need the vectoriser.
set_property(SOURCE simulator/machine/warp.cpp simulator/machine/memory_unit.cpp simulator/machine/repeated_requests.cpp
             simulator/instructions/memory.cpp simulator/instructions/collectives.cpp simulator/races/filter.cpp
             APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
set_source_files_properties(dumps/sample.cpp arrays/statistics.cpp PROPERTIES COMPILE_OPTIONS -O3)

# The simulator and what it stands on. It goes into shared libraries that stand in for drivers, so it has no database.
add_library(bufscope_runtime STATIC ${runtime_sources})
bufscope_compile_by_folder(bufscope_runtime)
# Its speed rests on inlining, which GCC rations for each unit.
file(GLOB_RECURSE simulator_sources simulator/*.cpp)
set_source_files_properties(${simulator_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(bufscope_runtime PRIVATE -fPIC -fno-semantic-interposition)
target_include_directories(bufscope_runtime SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(bufscope_runtime PUBLIC bufscope::core fmt::fmt
                      PRIVATE bufscope_options Threads::Threads ${CMAKE_DL_LIBS})

# What those libraries need besides, to compile OpenCL C and to write down a launch.
add_library(bufscope_facts STATIC ${fact_sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
bufscope_compile_by_folder(bufscope_facts)
target_compile_options(bufscope_facts PRIVATE -fPIC -fno-semantic-interposition)
target_link_libraries(bufscope_facts PUBLIC bufscope_runtime
                      PRIVATE bufscope_options nlohmann_json::nlohmann_json PkgConfig::zstd)

# Everything else but the drivers. The window links this alone.
add_library(bufscope_core STATIC ${core_sources})
bufscope_compile_by_folder(bufscope_core)
# GCC takes an included file for a header, and warns of these files' private member types.
set_source_files_properties(programs/symbols.cpp picture/buffer_scene.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(bufscope_core
  PUBLIC bufscope_facts
  PRIVATE bufscope_options nlohmann_json::nlohmann_json SQLiteCpp SQLite::SQLite3 PkgConfig::core_libraries PkgConfig::dwarf
          Threads::Threads ${BASE64})

add_library(bufscope_backends STATIC ${backend_sources})
target_link_libraries(bufscope_backends PUBLIC bufscope_core OpenCL::OpenCL
                      PRIVATE bufscope_options nlohmann_json::nlohmann_json PkgConfig::dwarf)
