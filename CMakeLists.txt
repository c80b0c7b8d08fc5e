cmake_minimum_required(VERSION 3.18)

file(STRINGS include/tare/base.h version_line REGEX "define TARE_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(tare VERSION ${version} LANGUAGES C
        DESCRIPTION "Measure how fast code is, and whether a change made it worse")

option(TARE_BUILD_TESTS "Build the tests (needs cmocka)" OFF)
option(TARE_BUILD_BENCH "Build the benchmarks (needs Google Benchmark)" OFF)
option(TARE_BUILD_FUZZERS "Build the fuzzers (needs clang)" OFF)
option(TARE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TARE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

find_package(Threads REQUIRED)

include(cmake/dependencies.cmake)
find_required(JSON_C json-c json-c/json.h json_tokener_new
              "libjson-c-dev (Debian, Ubuntu) or json-c-devel")
find_required(SQLITE sqlite3 sqlite3.h sqlite3_open
              "libsqlite3-dev (Debian, Ubuntu) or sqlite-devel")
find_required(ZLIB z zlib.h inflate "zlib1g-dev (Debian, Ubuntu) or zlib-devel")

add_compile_definitions(_GNU_SOURCE)
# Throughout tare, a field that is left out means its default.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -Wno-format-zero-length
                    $<$<BOOL:${TARE_WERROR}>:-Werror>)

# Before the sanitizers are switched on: the launcher's size is the floor of every peak it reports.
add_executable(tare-launcher src/platform/launcher/main.c)
target_compile_options(tare-launcher PRIVATE -O2 -fno-sanitize=all)
target_link_options(tare-launcher PRIVATE -s -fno-sanitize=all -Wl,-z,now)

add_library(tare-preload MODULE src/platform/preload/private_pages.c src/platform/system/private_pages.c)
target_include_directories(tare-preload PRIVATE src)
target_compile_options(tare-preload PRIVATE -O2 -fno-sanitize=all -fvisibility=hidden)
target_link_options(tare-preload PRIVATE -s -fno-sanitize=all)

file(GLOB agent_sources CONFIGURE_DEPENDS src/platform/agent/*.c)
add_library(tare-agent MODULE ${agent_sources})
target_include_directories(tare-agent PRIVATE src)
target_compile_options(tare-agent PRIVATE -O2 -fno-sanitize=all -fvisibility=hidden)
# Its signal handler must never enter the dynamic linker.
target_link_options(tare-agent PRIVATE -s -fno-sanitize=all -Wl,-z,now)
target_link_libraries(tare-agent PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Adds a file to the library as the array `name`. `source` is that file or its target.
macro(embed name file source)
  add_custom_command(
    OUTPUT ${name}.c
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${name}.c -DNAME=${name}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${source} cmake/embed.cmake)
  list(APPEND embedded ${name}.c)
endmacro()

embed(tare_launcher_image $<TARGET_FILE:tare-launcher> tare-launcher)
embed(tare_preload_image $<TARGET_FILE:tare-preload> tare-preload)
embed(tare_agent_image $<TARGET_FILE:tare-agent> tare-agent)
foreach(asset page.html report.html style.css script.js flame.js)
  string(MAKE_C_IDENTIFIER tare_asset_${asset} name)
  embed(${name} ${PROJECT_SOURCE_DIR}/src/render/html/assets/${asset} src/render/html/assets/${asset})
endforeach()
foreach(script make_environment import_guard)
  set(source src/measure/git/python/${script}.py)
  embed(tare_script_${script} ${PROJECT_SOURCE_DIR}/${source} ${source})
endforeach()

if(TARE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -g -fno-omit-frame-pointer)
  add_compile_definitions(TARE_SANITIZED)
  add_link_options(${sanitizers})
endif()
if(TARE_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/platform/(agent|launcher|preload)/[^/]*$")
list(APPEND library_sources src/platform/agent/python_frames.c)
include(cmake/kernels.cmake)
add_library(tare_objects OBJECT ${library_sources} ${embedded})
target_include_directories(tare_objects PRIVATE include src)
target_include_directories(tare_objects SYSTEM PRIVATE ${JSON_C_INCLUDE_DIR} ${SQLITE_INCLUDE_DIR}
                                                       ${ZLIB_INCLUDE_DIR})
target_compile_options(tare_objects PRIVATE -fno-semantic-interposition)
set_target_properties(tare_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(tare_shared SHARED $<TARGET_OBJECTS:tare_objects>)
add_library(tare_static STATIC $<TARGET_OBJECTS:tare_objects>)
set_target_properties(tare_shared PROPERTIES
                      EXPORT_NAME tare VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
foreach(library tare_shared tare_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tare)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${JSON_C_LIBRARY} ${SQLITE_LIBRARY} ${ZLIB_LIBRARY}
                                           Threads::Threads m ${CMAKE_DL_LIBS})
endforeach()
add_library(tare::tare ALIAS tare_shared)
add_library(tare::tare_static ALIAS tare_static)

include(cmake/suite_main.cmake)

# Linked statically so that it runs from anywhere. Of the library it sees the public headers only.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/cli/suite_main/[^/]*$")
list(REMOVE_ITEM command_sources ${shared_cli_sources})
add_executable(tare ${command_sources})
target_include_directories(tare PRIVATE cli)
target_link_libraries(tare PRIVATE tare_shared_cli tare_static)

if(SKBUILD)
  set_target_properties(tare_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  add_subdirectory(python)
else()
  include(cmake/install.cmake)
endif()

if(TARE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(TARE_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(TARE_BUILD_BENCH)
  add_subdirectory(bench)
endif()
