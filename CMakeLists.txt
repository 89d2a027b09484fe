cmake_minimum_required(VERSION 3.25)
project(linerate VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Measures how data and work reach a GPU, and ships the fastest way as a library")

option(LINERATE_CUDA "Build the CUDA back end, if nvcc 12 or later is found" ON)
option(LINERATE_OPENCL "Build the OpenCL back end" ON)
option(LINERATE_TOOL "Build the command-line tool" ${PROJECT_IS_TOP_LEVEL})
option(LINERATE_INSTALL "Add rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(LINERATE_TESTS "Build the tests, examples and peer benchmarks" OFF)
set(LINERATE_SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Flags.cmake)
include(cmake/Backends.cmake)
include(cmake/Kernels.cmake)
include(cmake/Page.cmake)
add_subdirectory(src)

if(LINERATE_INSTALL)
  include(cmake/Install.cmake)
endif()
if(LINERATE_INSTALL AND LINERATE_TOOL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/Packages.cmake)
endif()

if(LINERATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
