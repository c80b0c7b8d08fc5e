add_executable(conformance main.c timer_tests.c kernel_tests.c on_host.c on_cuda.c)
target_include_directories(conformance PRIVATE ${PROJECT_SOURCE_DIR}/src ../support)
target_link_libraries(conformance PRIVATE tare::tare_static ${CMOCKA_LIBRARY})

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  target_sources(conformance PRIVATE on_opencl.c)
  target_compile_definitions(conformance PRIVATE HAVE_OPENCL)
  target_link_libraries(conformance PRIVATE OpenCL::OpenCL)
endif()

foreach(clock host custom opencl cuda)
  add_test(NAME conformance_${clock} COMMAND conformance ${clock})
  set_tests_properties(conformance_${clock} PROPERTIES TIMEOUT 300)
endforeach()
add_executable(gpu_readings gpu_readings.c)
target_link_libraries(gpu_readings PRIVATE tare::tare_static)
add_test(NAME conformance_nvml COMMAND gpu_readings)
set_tests_properties(conformance_cuda conformance_nvml PROPERTIES
                     ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/doubles)
# PoCL and its compiler leak. The test of bounded memory is what would catch markers that tare leaks.
set(opencl_environment POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl LSAN_OPTIONS=detect_leaks=0)
set_tests_properties(conformance_opencl PROPERTIES
                     SKIP_RETURN_CODE 77 ENVIRONMENT "${opencl_environment}")

find_path(CUDA_INCLUDE_DIR cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
          PATH_SUFFIXES include)
add_library(cuda_declarations OBJECT cuda_declarations.c nvml_declarations.c)
target_include_directories(cuda_declarations PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                     ${PROJECT_SOURCE_DIR}/src)
if(CUDA_INCLUDE_DIR)
  target_include_directories(cuda_declarations SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
else()
  message(STATUS "No cuda.h, so tare's declarations of the CUDA driver are not checked against it")
endif()

add_executable(products products.c)
target_include_directories(products PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(products PRIVATE tare::tare_static m)
add_test(NAME conformance_products COMMAND products)
