find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# The real tool, with faults injected into its vendor calls.
add_executable(linerate_with_faults support/faulty_main.cpp)
target_link_libraries(linerate_with_faults PRIVATE linerate_tool)

add_library(linerate_test_kernels STATIC)
linerate_add_kernel(linerate_test_kernels support/fold.cl)
linerate_add_kernel(linerate_test_kernels support/spin.cl)
target_include_directories(linerate_test_kernels PUBLIC .)
target_link_libraries(linerate_test_kernels PUBLIC linerate_measure)

add_subdirectory(fuzz)

add_library(linerate_move_tests OBJECT
  support/block_lists.cpp
  support/devices.cpp
  support/fault_sweep.cpp
  support/main.cpp
  support/transposes.cpp
  move/block_checks_test.cpp
  move/copy_blocks_test.cpp
  move/crowd_test.cpp
  move/faults_test.cpp
  move/parts_test.cpp
  move/pipeline/cache_test.cpp
  move/pipeline/failure_test.cpp
  move/pipeline/model_test.cpp
  move/pipeline/planning_test.cpp
  move/pipeline/scheduling_test.cpp
  move/process_test.cpp
  move/ring_test.cpp
  move/transfer_test.cpp
  move/transpose_test.cpp)
if(LINERATE_WITH_CUDA)
  target_sources(linerate_move_tests PRIVATE move/cuda_test.cpp)
endif()
if(LINERATE_OPENCL)
  target_sources(linerate_move_tests PRIVATE move/opencl_test.cpp)
endif()
target_link_libraries(linerate_move_tests PUBLIC linerate_test_kernels GTest::gmock rapidcheck)
target_compile_options(linerate_move_tests PRIVATE -O1)  # Their models go through every byte.

# For ThreadSanitizer, which needs none of the rest, and so is spared most of the build.
add_executable(linerate_move_tests_alone EXCLUDE_FROM_ALL)
target_link_libraries(linerate_move_tests_alone PRIVATE linerate_move_tests)

add_executable(linerate_tests
  support/recorded.cpp
  support/tool.cpp
  fuzz/found_test.cpp
  host/host_test.cpp
  device/bus_test.cpp
  device/conformance_test.cpp
  device/link_test.cpp
  kernels/blocks_test.cpp
  kernels/memory_test.cpp
  kernels/transpose_test.cpp
  measure/checking_test.cpp
  measure/peer_limit_test.cpp
  measure/sampling_test.cpp
  measure/soak_test.cpp
  benchmarks/concurrent_test.cpp
  benchmarks/copy_test.cpp
  benchmarks/dispatch_test.cpp
  benchmarks/example_test.cpp
  ../examples/split_benchmark.cpp
  benchmarks/faults_test.cpp
  benchmarks/memory_test.cpp
  benchmarks/peer_test.cpp
  benchmarks/stream_test.cpp
  benchmarks/transfer_test.cpp
  benchmarks/transpose_test.cpp
  report/comparison_test.cpp
  report/findings_test.cpp
  report/fleet_test.cpp
  report/formats_test.cpp
  report/levels_test.cpp
  report/report_test.cpp
  cli/faults_test.cpp
  cli/hardship_test.cpp
  cli/judging_test.cpp
  cli/parsing_test.cpp
  cli/ranks_test.cpp
  cli/selection_test.cpp
  cli/transfer_specs_test.cpp
  cli/usage_test.cpp)
set_source_files_properties(support/recorded.cpp
  PROPERTIES COMPILE_DEFINITIONS LINERATE_RECORDED="${CMAKE_CURRENT_SOURCE_DIR}/recorded")
target_link_libraries(linerate_tests PRIVATE linerate_move_tests linerate_fuzz_targets)
target_compile_options(linerate_tests PRIVATE -O0)  # Optimising would double their build.
add_dependencies(linerate_tests linerate linerate_with_faults)
# Beside the tool, where the tests look for it.
set_target_properties(linerate_tests linerate_with_faults
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_test(NAME linerate_tests COMMAND linerate_tests)
set_tests_properties(linerate_tests PROPERTIES TIMEOUT 1800)
add_test(NAME pipeline_on_two_devices COMMAND linerate_tests --gtest_filter=*PipelineModel*/opencl0)
set_tests_properties(pipeline_on_two_devices PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread")
