# Programs to be profiled, as users build them: optimised, without frame pointers or sanitizers.
enable_language(CXX)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-O2;-fomit-frame-pointer" LINK_OPTIONS "")
set(CMAKE_CXX_STANDARD 17)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

add_executable(without_perf without_perf.c)
add_executable(stress stress.cc)
foreach(variant parts parts_renamed parts_inlined)
  add_executable(${variant} parts.cc)
endforeach()
target_compile_definitions(parts_renamed PRIVATE RENAMED=parse_line)
target_compile_definitions(parts_inlined PRIVATE INLINING=always_inline)
