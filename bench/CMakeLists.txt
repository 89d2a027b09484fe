find_package(CLI11 REQUIRED)

add_executable(figures
  contest.cpp
  copy_blocks.cpp
  dispatch.cpp
  library_cost.cpp
  lists.cpp
  long_pipelines.cpp
  main.cpp
  scoreboard.cpp
  shapes.cpp
  short_pipelines.cpp
  transfers.cpp
  transpose.cpp)
target_link_libraries(figures PRIVATE linerate_tool linerate_test_kernels CLI11::CLI11)

if(LINERATE_WITH_CUDA)
  target_sources(figures PRIVATE bare_cuda.cu cub_copy.cu)
endif()
if(TARGET CUDA::cublas)
  target_compile_definitions(figures PRIVATE LINERATE_WITH_CUBLAS)
  target_link_libraries(figures PRIVATE CUDA::cublas)
endif()
if(LINERATE_OPENCL)
  target_sources(figures PRIVATE bare_opencl.cpp)
endif()

# Short contests, for their checks of the data.
if(LINERATE_OPENCL)
  add_test(NAME figures
    COMMAND figures opencl:0 host-buffers blocks-once pipeline-short dispatch --size 1M)
endif()
