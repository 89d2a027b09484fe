# Each example is also a test. It exits with 77 where its back end has no device.
function(add_example source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE linerate::linerate)
  add_test(NAME example.${name} COMMAND ${name})
  set_tests_properties(example.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

if(LINERATE_OPENCL)
  add_example(opencl_round_trip.cpp)
  add_example(opencl_planes_to_pixels.cpp)
endif()

if(LINERATE_WITH_CUDA)
  add_example(cuda_round_trip.cpp)
  add_example(cuda_loader.cu)
endif()
