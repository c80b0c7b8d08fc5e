find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_subdirectory(doubles)
add_subdirectory(suites)
add_subdirectory(programs)
add_subdirectory(conformance)

file(GLOB unit_tests CONFIGURE_DEPENDS */test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src support)
  target_compile_definitions(${name} PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_link_libraries(${name} PRIVATE tare::tare_static ${CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

target_link_options(test_out_of_memory PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=reallocarray,--wrap=strdup)

# Once linked, a double is what dlopen finds, also on a machine with a real driver.
target_link_libraries(test_gpus PRIVATE fake_nvml)
target_link_libraries(test_cuda_timer PRIVATE fake_cuda)
target_link_libraries(test_cuda_kernels PRIVATE fake_cuda fake_nvml)

add_dependencies(test_profiles parts)
target_compile_definitions(test_profiles PRIVATE PARTS="$<TARGET_FILE:parts>")
