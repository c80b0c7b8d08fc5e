file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tare::tare_static)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  # A short, seeded pass. For a long one, run the program on tests/fixtures with -max_total_time.
  add_test(NAME ${name}
           COMMAND ${name} -seed=1 -runs=60000 -seed_inputs=${PROJECT_SOURCE_DIR}/tests/fixtures/run-v1.json)
endforeach()
