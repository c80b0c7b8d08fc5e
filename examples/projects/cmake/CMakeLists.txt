cmake_minimum_required(VERSION 3.18)
project(sorting CXX)

find_package(benchmark REQUIRED)
add_executable(bench sort_bench.cc)
target_link_libraries(bench PRIVATE benchmark::benchmark)
# So that a change elsewhere does not move a hot loop across a cache line.
target_compile_options(bench PRIVATE -falign-functions=64)
