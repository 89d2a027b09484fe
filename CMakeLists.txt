cmake_minimum_required(VERSION 3.25)
project(linerate VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Measures how data and work reach a GPU, and ships the fastest way as a library")

option(LINERATE_CUDA "Build the CUDA back end, if nvcc 12 or later is found" ON)
option(LINERATE_OPENCL "Build the OpenCL back end" ON)
option(LINERATE_TOOL "Build the command-line tool" ${PROJECT_IS_TOP_LEVEL})
option(LINERATE_INSTALL "Add rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(LINERATE_TESTS "Build the tests, examples and peer benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initialisers leave out fields on purpose.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
                    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-sign-conversion;-Wno-missing-field-initializers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlaps in std::string that are not there.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()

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
