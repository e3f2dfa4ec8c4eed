cmake_minimum_required(VERSION 3.25)
project(bufscope VERSION 0.1.0 DESCRIPTION "An inspector for GPU buffers" LANGUAGES C CXX)

option(BUFSCOPE_PROGRAMS "Build the programs; the public headers need nothing" ${PROJECT_IS_TOP_LEVEL})
option(BUFSCOPE_WINDOW "Build the Qt window; the command line needs no Qt" ON)
option(BUFSCOPE_TESTS "Build the tests and benchmarks" OFF)
option(BUFSCOPE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(GNUInstallDirs)

add_subdirectory(core/include)
if(NOT BUFSCOPE_PROGRAMS)
  return()
endif()

# Every target of ours links this privately. Tests are held to the same warnings.
add_library(bufscope_options INTERFACE)
target_include_directories(bufscope_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(bufscope_options INTERFACE BUFSCOPE_VERSION="${PROJECT_VERSION}")
# Members that an initialiser leaves out take their defaults, which is what is meant wherever we do that.
# Clang's -Wconversion includes sign conversions; GCC's does not.
target_compile_options(bufscope_options INTERFACE -Wall -Wextra -Wconversion -Wno-sign-conversion
                       -Wno-missing-field-initializers $<$<BOOL:${BUFSCOPE_WERROR}>:-Werror>)

# In a packed folder the programs find their libraries in ../lib. DT_RPATH, unlike DT_RUNPATH, also serves
# those libraries' own dependencies. A BUILD_RPATH would end in an empty entry, which means the current folder.
function(bufscope_packable target)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib" BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endfunction()

# Most of the compiler's time goes into library headers, so each folder reads them once.
function(bufscope_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

add_subdirectory(core)
if(BUFSCOPE_WINDOW)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(resources)
if(BUFSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
