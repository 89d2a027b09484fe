add_executable(bench_library_cost library_cost.cpp)
target_link_libraries(bench_library_cost PRIVATE linerate_tool)

if(LINERATE_WITH_CUDA)
  add_executable(bench_versus_memcpy versus_memcpy.cpp)
  target_link_libraries(bench_versus_memcpy PRIVATE linerate_tool)
endif()

add_executable(bench_transpose transpose.cpp shapes.cpp)
target_link_libraries(bench_transpose PRIVATE linerate_tool)
if(TARGET CUDA::cublas)
  target_compile_definitions(bench_transpose PRIVATE LINERATE_WITH_CUBLAS)
  target_link_libraries(bench_transpose PRIVATE CUDA::cublas)
endif()

add_executable(bench_pipeline pipeline.cpp)
linerate_add_kernel(bench_pipeline "${PROJECT_SOURCE_DIR}/tests/support/spin.cl")
target_link_libraries(bench_pipeline PRIVATE linerate_tool)

add_executable(bench_copy_blocks copy_blocks.cpp lists.cpp)
target_link_libraries(bench_copy_blocks PRIVATE linerate_tool)
if(LINERATE_WITH_CUDA)
  target_sources(bench_copy_blocks PRIVATE cub_copy.cu)
endif()
