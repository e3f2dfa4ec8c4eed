# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX    uses an installed bufscope
# cmake -B build -DBUFSCOPE_GIT=URL            fetches it
cmake_minimum_required(VERSION 3.25)
project(checkerboard CXX)

if(BUFSCOPE_GIT)
  include(FetchContent)
  FetchContent_Declare(bufscope GIT_REPOSITORY "${BUFSCOPE_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(bufscope)
else()
  find_package(bufscope 0.1 REQUIRED)
endif()

add_executable(checkerboard checkerboard.cpp)
target_link_libraries(checkerboard PRIVATE bufscope::core)
