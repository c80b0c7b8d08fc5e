enable_language(CXX)
find_package(benchmark REQUIRED)

foreach(program neighbour work bare_spawn function_trials coverage)
  add_executable(${program} ${program}.c)
endforeach()
target_link_libraries(function_trials PRIVATE tare::tare)
target_link_libraries(coverage PRIVATE tare::tare m)

add_executable(function_peer function_peer.cc)
target_link_libraries(function_peer PRIVATE benchmark::benchmark)

add_executable(timer_cost timer_cost.c)
target_link_libraries(timer_cost PRIVATE tare::tare)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(timer_opencl timer_opencl.c)
  target_link_libraries(timer_opencl PRIVATE tare::tare OpenCL::OpenCL m)
endif()

add_executable(sample_cost sample_cost.c)
target_link_libraries(sample_cost PRIVATE tare::tare)

add_library(read_limit MODULE read_limit.c)
target_link_libraries(read_limit PRIVATE Threads::Threads)

add_executable(planner planner.c)
target_compile_options(planner PRIVATE -fno-tree-vectorize)
target_link_libraries(planner PRIVATE tare::tare m)

foreach(suite micro suite_ours)
  add_executable(${suite} ${suite}.c)
  target_link_libraries(${suite} PRIVATE tare::main)
endforeach()
add_executable(suite_peer suite_peer.cc)
target_link_libraries(suite_peer PRIVATE benchmark::benchmark)

foreach(variant forty_functions forty_functions_moved)
  add_executable(${variant} forty_functions.c)
endforeach()
target_compile_definitions(forty_functions_moved PRIVATE MOVED)
if(NOT TARGET stress)
  add_subdirectory(../tests/programs ../tests/programs)
endif()
