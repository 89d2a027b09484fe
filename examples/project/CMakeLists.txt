# A project that uses linerate: an installed one, or with -DLINERATE_GIT=URL, one that it fetches.
cmake_minimum_required(VERSION 3.25)
project(app LANGUAGES CXX)

if(LINERATE_GIT)
  include(FetchContent)
  FetchContent_Declare(linerate GIT_REPOSITORY "${LINERATE_GIT}" GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(linerate)
else()
  find_package(linerate 0.1 REQUIRED COMPONENTS OpenCL)
endif()

add_executable(app ../opencl_planes_to_pixels.cpp)
target_link_libraries(app PRIVATE linerate::linerate)
