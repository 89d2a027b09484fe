# Finds the back ends, and sets LINERATE_WITH_CUDA.

set(LINERATE_WITH_CUDA OFF)
if(LINERATE_CUDA)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE nvcc_banner)
    string(REGEX MATCH "release ([0-9]+)" nvcc_release "${nvcc_banner}")
    if(CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(LINERATE_WITH_CUDA ON)
    endif()
  endif()
  if(NOT LINERATE_WITH_CUDA)
    message(NOTICE "linerate: nvcc 12 or later was not found, so this build has OpenCL alone")
  endif()
endif()

if(LINERATE_WITH_CUDA)
  # Native code, since a driver older than the toolkit cannot compile its PTX.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES all-major)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
elseif(NOT LINERATE_OPENCL)
  message(FATAL_ERROR "linerate needs CUDA or OpenCL, and this build would have neither")
endif()

if(LINERATE_OPENCL)
  find_package(OpenCL REQUIRED)
  find_path(LINERATE_OPENCL_BINDINGS CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED
    DOC "The folder with Khronos's C++ bindings")
endif()
