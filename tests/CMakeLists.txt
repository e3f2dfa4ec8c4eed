find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLiteCpp REQUIRED)
# Not FindCUDAToolkit, which takes NVIDIA's wheels for an incomplete toolkit.
find_program(BUFSCOPE_NVCC nvcc PATHS /usr/local/cuda/bin)
if(BUFSCOPE_NVCC)
  file(REAL_PATH ${BUFSCOPE_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH cuda_programs)
  find_path(cuda_headers cuda.h HINTS ${cuda_programs}/../include ${cuda_programs}/../targets/x86_64-linux/include NO_CACHE)
endif()
include(GoogleTest)

add_library(test_support STATIC support/lab.cpp)
target_link_libraries(test_support PUBLIC bufscope_options bufscope_backends GTest::gmock)
target_compile_definitions(test_support PUBLIC BUFSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           BUFSCOPE_CLI="$<TARGET_FILE:bufscope-cli>")

add_library(cuda_toolkit INTERFACE)
if(cuda_headers)
  add_library(stand_in_driver MODULE cuda/stand_in_driver.cpp)
  target_include_directories(stand_in_driver SYSTEM PRIVATE ${cuda_headers})
  target_link_libraries(stand_in_driver PRIVATE bufscope_options bufscope_runtime)
  add_dependencies(cuda_toolkit stand_in_driver)
  target_compile_definitions(cuda_toolkit INTERFACE BUFSCOPE_CUDA_BIN="${cuda_programs}"
                             BUFSCOPE_STAND_IN="$<TARGET_FILE:stand_in_driver>")
else()
  target_compile_definitions(cuda_toolkit INTERFACE BUFSCOPE_CUDA_BIN="" BUFSCOPE_STAND_IN="")
endif()

# The seed makes the property tests repeatable.
function(bufscope_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  bufscope_compile_by_folder(${name})
  target_link_libraries(${name} PRIVATE test_support ${arg_LIBRARIES})
  add_dependencies(${name} bufscope-cli)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 ENVIRONMENT_MODIFICATION BUFSCOPE_REQUIRE_OPENCL=set:1 TIMEOUT 300)
endfunction()

file(GLOB core_tests CONFIGURE_DEPENDS core/*.cpp)
bufscope_tests(core_tests SOURCES ${core_tests} LIBRARIES rapidcheck SQLiteCpp GTest::gmock_main)

add_library(device_suite OBJECT device/experiments_test.cpp device/kernels_test.cpp)
target_link_libraries(device_suite PUBLIC test_support)
bufscope_compile_by_folder(device_suite)
bufscope_tests(device_tests SOURCES device/real_devices.cpp LIBRARIES device_suite GTest::gmock_main)
bufscope_packable(device_tests)

bufscope_tests(cuda_tests SOURCES cuda/backend_test.cpp cuda/compile_test.cpp cuda/own_kernel_test.cpp cuda/stand_in_device.cpp
               cuda/state_test.cpp
               LIBRARIES device_suite cuda_toolkit GTest::gmock_main)

file(GLOB simulator_tests CONFIGURE_DEPENDS simulator/*.cpp)
bufscope_tests(simulator_tests SOURCES ${simulator_tests} LIBRARIES cuda_toolkit GTest::gmock_main)

# Apart from the rest, so that CI can build them alone with the sanitizers.
add_executable(fuzz_tests fuzz/files_test.cpp fuzz/ptx_test.cpp)
target_link_libraries(fuzz_tests PRIVATE bufscope_options bufscope_core SQLiteCpp GTest::gmock_main)
target_compile_definitions(fuzz_tests PRIVATE BUFSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
bufscope_compile_by_folder(fuzz_tests)
gtest_discover_tests(fuzz_tests DISCOVERY_MODE PRE_TEST)

file(GLOB command_tests CONFIGURE_DEPENDS cli/*.cpp)
bufscope_tests(cli_tests SOURCES ${command_tests}
               LIBRARIES cuda_toolkit nlohmann_json::nlohmann_json SQLiteCpp GTest::gmock_main)

file(GLOB check_tests CONFIGURE_DEPENDS check/*.cpp)
bufscope_tests(check_tests SOURCES ${check_tests} LIBRARIES cuda_toolkit nlohmann_json::nlohmann_json GTest::gmock_main)

# These stand for other people's code. Without optimisation their stacks have every function, and their planted faults are
# for the capture to find, not for a sanitizer.
find_package(OpenCL REQUIRED)
add_executable(capture_subject capture/subject.cpp)
add_library(other_layer MODULE capture/other_layer.cpp)
foreach(foreign capture_subject other_layer)
  target_link_libraries(${foreign} PRIVATE bufscope_options OpenCL::OpenCL)
  target_compile_definitions(${foreign} PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
  target_compile_options(${foreign} PRIVATE -O0 -g -fno-sanitize=all)
  target_link_options(${foreign} PRIVATE -fno-sanitize=all)
endforeach()
add_dependencies(test_support capture_subject)
target_compile_definitions(test_support PUBLIC BUFSCOPE_SUBJECT="$<TARGET_FILE:capture_subject>")

# Debian's own Python, which has Debian's NumPy.
find_program(PYTHON_WITH_NUMPY python3 HINTS /usr/bin REQUIRED)
bufscope_tests(capture_tests SOURCES capture/behaviour_test.cpp capture/faults_test.cpp capture/real_programs_test.cpp
               capture/following_test.cpp capture/safety_test.cpp
               LIBRARIES nlohmann_json::nlohmann_json GTest::gmock_main)
add_executable(viennacl_client check/programs/viennacl_client.cpp)
target_link_libraries(viennacl_client PRIVATE OpenCL::OpenCL)
target_compile_definitions(viennacl_client PRIVATE VIENNACL_WITH_OPENCL CL_TARGET_OPENCL_VERSION=120)
target_compile_options(viennacl_client PRIVATE -O0 -g1 -w -fno-sanitize=all)
target_link_options(viennacl_client PRIVATE -fno-sanitize=all)
# ViennaCL is older than C++20.
set_target_properties(viennacl_client PROPERTIES CXX_STANDARD 17)
add_dependencies(check_tests viennacl_client)
set(program_paths BUFSCOPE_PYTHON="${PYTHON_WITH_NUMPY}" BUFSCOPE_CUDA_PYTHON="${PROJECT_BINARY_DIR}/python/bin/python"
    BUFSCOPE_VIENNACL="$<TARGET_FILE:viennacl_client>")
target_compile_definitions(check_tests PRIVATE ${program_paths})
add_dependencies(capture_tests other_layer)
target_compile_definitions(capture_tests PRIVATE BUFSCOPE_OTHER_LAYER="$<TARGET_FILE:other_layer>"
                           BUFSCOPE_PYTHON="${PYTHON_WITH_NUMPY}")
add_test(NAME Architecture.ArrowsPointOneWay COMMAND ${PYTHON_WITH_NUMPY} ${CMAKE_CURRENT_SOURCE_DIR}/arrows.py ${PROJECT_SOURCE_DIR})
add_test(NAME Inspect.AgreesWithFfmpegAndNumPy
         COMMAND ${PYTHON_WITH_NUMPY} ${CMAKE_CURRENT_SOURCE_DIR}/cli/inspect_test.py $<TARGET_FILE:bufscope-cli>
                 ${PROJECT_SOURCE_DIR}/resources/examples/lake.png)

if(BUFSCOPE_WINDOW)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  find_package(benchmark REQUIRED)
  file(GLOB window_tests CONFIGURE_DEPENDS ui/*.cpp)
  bufscope_tests(window_tests SOURCES ${window_tests} LIBRARIES bufscope_ui cuda_toolkit Qt6::Test)
  target_compile_definitions(window_tests PRIVATE BUFSCOPE_WINDOW="$<TARGET_FILE:bufscope>")
  add_dependencies(window_tests bufscope)

  foreach(route find_package deb fetch_content)
    add_test(NAME Install.${route}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${route} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  endforeach()
  # Both write the build folder's list of installed files.
  set_tests_properties(Install.find_package Install.deb PROPERTIES RESOURCE_LOCK install)
  add_executable(library_example ../resources/library-example/checkerboard.cpp)
  target_link_libraries(library_example PRIVATE bufscope_options bufscope::core)

  add_executable(benchmarks bench/benchmarks.cpp bench/capture.cpp bench/check.cpp bench/dumps.cpp
                 bench/other_programs.cpp bench/pitches.cpp bench/simulator.cpp)
  bufscope_compile_by_folder(benchmarks)
  find_path(OPENCV_HEADERS opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
  find_library(OPENCV_CORE opencv_core REQUIRED)
  target_include_directories(benchmarks SYSTEM PRIVATE ${OPENCV_HEADERS})
  target_link_libraries(benchmarks PRIVATE bufscope_options bufscope_ui Qt6::Test benchmark::benchmark ${OPENCV_CORE})
  target_compile_definitions(benchmarks PRIVATE BUFSCOPE_CLI="$<TARGET_FILE:bufscope-cli>")
  add_executable(plain_launch bench/plain_launch.cpp)
  target_link_libraries(plain_launch PRIVATE bufscope_options bufscope_backends)
  target_compile_definitions(benchmarks PRIVATE BUFSCOPE_PLAIN_LAUNCH="$<TARGET_FILE:plain_launch>"
    BUFSCOPE_BENCH_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/bench/kernels.cl")
  target_compile_definitions(benchmarks PRIVATE BUFSCOPE_SUBJECT="$<TARGET_FILE:capture_subject>")
  target_compile_definitions(benchmarks PRIVATE ${program_paths})
  find_library(CLBLAST clblast REQUIRED)
  add_executable(clblast_client bench/clblast_client.cpp)
  target_link_libraries(clblast_client PRIVATE bufscope_options OpenCL::OpenCL ${CLBLAST})
  target_compile_definitions(clblast_client PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_compile_definitions(benchmarks PRIVATE BUFSCOPE_CLBLAST="$<TARGET_FILE:clblast_client>")
  add_dependencies(benchmarks bufscope-cli capture_subject plain_launch clblast_client)
endif()
