# Each of these files alone may use its instruction set. The processor is asked before one is called.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set_source_files_properties(src/ml/quant/kernel_neon.c PROPERTIES
                              COMPILE_OPTIONS -march=armv8.2-a+dotprod)
else()
  set_source_files_properties(src/ml/quant/kernel_avx2.c PROPERTIES
                              COMPILE_OPTIONS "-mavx2;-mfma;-mf16c")
  set_source_files_properties(src/ml/quant/kernel_avx512.c PROPERTIES
                              COMPILE_OPTIONS "-mavx512f;-mavx512bw;-mavx512vnni")
endif()
