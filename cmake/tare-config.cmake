# Provides tare::tare (shared), tare::tare_static, and tare::main for suites.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/tare-targets.cmake")
