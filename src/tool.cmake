find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Hwloc REQUIRED IMPORTED_TARGET hwloc)

# The only relocatable device code. It would slow other kernels, and burden the library's users.
add_library(linerate_device_launches STATIC)
linerate_add_kernel(linerate_device_launches kernels/dispatch/launch_children.cl AFTER child.cl
  LAUNCHES_KERNELS)
target_include_directories(linerate_device_launches PRIVATE . "${PROJECT_SOURCE_DIR}/include")

add_library(linerate_tool STATIC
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
  measure/transpose/transposed.cpp
  report/break_even.cpp
  report/chunk_tables.cpp
  report/compare/comparison.cpp
  report/compare/comparison_text.cpp
  report/compare/fleet.cpp
  report/compare/fleet_census.cpp
  report/compare/fleet_text.cpp
  report/compare/outliers.cpp
  report/compare/row_keys.cpp
  report/concurrent_tables.cpp
  report/contention.cpp
  report/csv.cpp
  report/device_json.cpp
  report/device_list.cpp
  report/figure_table.cpp
  report/findings/advice.cpp
  report/findings/findings.cpp
  report/findings/machine.cpp
  report/findings/run.cpp
  report/findings/speed.cpp
  report/format.cpp
  report/html/markup.cpp
  report/html/page.cpp
  report/html/pictures.cpp
  report/html/plots.cpp
  report/html/sections.cpp
  report/json.cpp
  report/labels.cpp
  report/layout.cpp
  report/levels.cpp
  report/load.cpp
  report/marks.cpp
  report/matrix.cpp
  report/memory_table.cpp
  report/peer_tables.cpp
  report/prometheus.cpp
  report/sweeps.cpp
  report/table.cpp
  report/trace.cpp
  report/trend_text.cpp
  report/trends.cpp
  report/yardsticks.cpp
  cli/arguments.cpp
  cli/axes.cpp
  cli/child.cpp
  cli/collect.cpp
  cli/commands.cpp
  cli/file_names.cpp
  cli/interrupts.cpp
  cli/judging.cpp
  cli/launch.cpp
  cli/output.cpp
  cli/output_file.cpp
  cli/plan.cpp
  cli/program.cpp
  cli/progress.cpp
  cli/quantities.cpp
  cli/ranks.cpp
  cli/rendezvous.cpp
  cli/request.cpp
  cli/rounds.cpp
  cli/saved.cpp
  cli/selection.cpp
  cli/service.cpp
  cli/sweep.cpp
  cli/transfer_specs.cpp
  cli/watch.cpp
  cli/words.cpp
  cli/worker.cpp)
add_subdirectory(benchmarks)
linerate_embed_page(linerate_tool report/html)
linerate_add_kernel(linerate_tool kernels/check_stream.cl AFTER pattern.cl)
linerate_add_kernel(linerate_tool kernels/copy_bytes.cl NAMES copy_bytes exchange_bytes)
linerate_add_kernel(linerate_tool kernels/formula.cl AFTER pattern.cl tally.cl
  NAMES fill_formula check_formula)
linerate_add_kernel(linerate_tool kernels/dispatch/host_child.cl AFTER child.cl)
linerate_add_kernel(linerate_tool kernels/dispatch/work_queue.cl AFTER child.cl
  NAMES push_tasks run_tasks)
linerate_add_kernel(linerate_tool kernels/ladder.cl FOR_EACH_ELEMENT
  NAMES ladder_copy ladder_naive ladder_tiled ladder_padded)
linerate_add_kernel(linerate_tool kernels/memory/chase.cl AFTER ../tally.cl
  NAMES link_chain chase_chain)
linerate_add_kernel(linerate_tool kernels/memory/sweep_on_cpu.cl
  AFTER ../tally.cl cpu_words.cl sweep.cl NAMES sweep_on_cpu sweep_local_on_cpu OPENCL_ONLY)
linerate_add_kernel(linerate_tool kernels/memory/sweep_on_gpu.cl
  AFTER ../tally.cl gpu_words.cl sweep.cl NAMES sweep_on_gpu sweep_local_on_gpu)
target_include_directories(linerate_tool PUBLIC .)
target_compile_definitions(linerate_tool PUBLIC LINERATE_VERSION="${PROJECT_VERSION}")
target_link_libraries(linerate_tool
  PUBLIC linerate::linerate fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE linerate_device_launches CLI11::CLI11 PkgConfig::Hwloc)

add_executable(linerate cli/main.cpp)
target_link_libraries(linerate PRIVATE linerate_tool)
set_target_properties(linerate PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_executable(linerate_man_page cli/man_page.cpp)
target_link_libraries(linerate_man_page PRIVATE linerate_tool)
add_custom_command(TARGET linerate_man_page POST_BUILD
  COMMAND linerate_man_page "${PROJECT_BINARY_DIR}/linerate.1")
add_dependencies(linerate linerate_man_page)
