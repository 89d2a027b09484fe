find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Hwloc REQUIRED IMPORTED_TARGET hwloc)

# The only relocatable device code. It would slow other kernels, and burden the library's users.
add_library(linerate_device_launches STATIC)
linerate_add_kernel(linerate_device_launches kernels/dispatch/launch_children.cl AFTER child.cl
  LAUNCHES_KERNELS)
target_include_directories(linerate_device_launches PRIVATE . "${PROJECT_SOURCE_DIR}/include")

add_library(linerate_measure STATIC
  device/bus.cpp
  device/health.cpp
  kernels/copy.cpp
  kernels/memory/sweep.cpp
  measure/arena.cpp
  measure/awaited.cpp
  measure/bench.cpp
  measure/benchmark.cpp
  measure/budget.cpp
  measure/concurrent/transfer_set.cpp
  measure/copy/block_layout.cpp
  measure/copy/block_route.cpp
  measure/copy/copier.cpp
  measure/device_data.cpp
  measure/device_route.cpp
  measure/dispatch/children.cpp
  measure/dispatch/dispatcher.cpp
  measure/dispatch/from_device.cpp
  measure/dispatch/from_host.cpp
  measure/formula.cpp
  measure/harness.cpp
  measure/memory/latency.cpp
  measure/memory/sweeps.cpp
  measure/pattern.cpp
  measure/peer/flows.cpp
  measure/peer/limit.cpp
  measure/peer/peer_memory.cpp
  measure/requirements.cpp
  measure/result.cpp
  measure/rotation.cpp
  measure/route.cpp
  measure/sampling.cpp
  measure/soak.cpp
  measure/start_line.cpp
  measure/statistics.cpp
  measure/stream/check.cpp
  measure/stream/chunk_samples.cpp
  measure/stream/repeated_file.cpp
  measure/stream/source.cpp
  measure/stream/stream.cpp
  measure/stream/through_library.cpp
  measure/stream/through_slots.cpp
  measure/tally.cpp
  measure/timing.cpp
  measure/topology.cpp
  measure/transfer/mover.cpp
  measure/transpose/transposed.cpp)
linerate_add_kernel(linerate_measure kernels/check_stream.cl AFTER pattern.cl)
linerate_add_kernel(linerate_measure kernels/copy_bytes.cl NAMES copy_bytes exchange_bytes)
linerate_add_kernel(linerate_measure kernels/formula.cl AFTER pattern.cl tally.cl
  NAMES fill_formula check_formula)
linerate_add_kernel(linerate_measure kernels/dispatch/host_child.cl AFTER child.cl)
linerate_add_kernel(linerate_measure kernels/dispatch/work_queue.cl AFTER child.cl
  NAMES push_tasks run_tasks)
linerate_add_kernel(linerate_measure kernels/ladder.cl FOR_EACH_ELEMENT
  NAMES ladder_copy ladder_naive ladder_tiled ladder_padded)
linerate_add_kernel(linerate_measure kernels/memory/chase.cl AFTER ../tally.cl
  NAMES link_chain chase_chain)
linerate_add_kernel(linerate_measure kernels/memory/sweep_on_cpu.cl
  AFTER ../tally.cl cpu_words.cl sweep.cl NAMES sweep_on_cpu sweep_local_on_cpu OPENCL_ONLY)
linerate_add_kernel(linerate_measure kernels/memory/sweep_on_gpu.cl
  AFTER ../tally.cl gpu_words.cl sweep.cl NAMES sweep_on_gpu sweep_local_on_gpu)
target_include_directories(linerate_measure PUBLIC .)
target_link_libraries(linerate_measure
  PUBLIC linerate::linerate fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE linerate_device_launches PkgConfig::Hwloc)
