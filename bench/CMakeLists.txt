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
