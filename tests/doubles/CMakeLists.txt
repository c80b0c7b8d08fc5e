# Named as the real libraries are, so that LD_LIBRARY_PATH or linking puts them in their place.
add_library(fake_cuda SHARED fake_cuda.c fake_kernels.c fake_streams.c)
add_library(fake_nvml SHARED fake_nvml.c)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
foreach(double fake_cuda fake_nvml)
  target_include_directories(${double} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
                             INTERFACE .)
  target_link_libraries(${double} PRIVATE Threads::Threads)
endforeach()
