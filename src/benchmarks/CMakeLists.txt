# Each has a file of its name, with a function of its name. The check-up runs them in this order, in
# which `concurrent` finds the memory that `transfer` has pinned.
set(benchmarks
  transfer
  concurrent
  peer
  memory
  copy
  transpose
  stream
  dispatch
)

list(TRANSFORM benchmarks APPEND ".cpp" OUTPUT_VARIABLE files)
list(JOIN benchmarks "(), " calls)
list(TRANSFORM benchmarks REPLACE ".+" "measure::Benchmark \\0()" OUTPUT_VARIABLE declarations)
list(JOIN declarations ";\n" declarations)
configure_file("${PROJECT_SOURCE_DIR}/cmake/benchmarks.hpp.in" listed.hpp @ONLY)
configure_file("${PROJECT_SOURCE_DIR}/cmake/benchmarks.cpp.in" all.cpp @ONLY)
target_include_directories(linerate_tool PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/..")
target_sources(linerate_tool PRIVATE ${files} "${CMAKE_CURRENT_BINARY_DIR}/all.cpp")
