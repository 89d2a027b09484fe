find_package(CLI11 REQUIRED)

add_library(linerate_tool STATIC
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
target_compile_definitions(linerate_tool PUBLIC LINERATE_VERSION="${PROJECT_VERSION}")
target_link_libraries(linerate_tool PUBLIC linerate_measure PRIVATE CLI11::CLI11)

add_executable(linerate cli/main.cpp)
target_link_libraries(linerate PRIVATE linerate_tool)
set_target_properties(linerate PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_executable(linerate_man_page cli/man_page.cpp)
target_link_libraries(linerate_man_page PRIVATE linerate_tool)
add_custom_command(TARGET linerate_man_page POST_BUILD
  COMMAND linerate_man_page "${PROJECT_BINARY_DIR}/linerate.1")
add_dependencies(linerate linerate_man_page)
