# libtare_main shares the command's code. That is merged into one object whose hidden symbols are
# made local, so that they cannot clash with a user's.
set(shared_cli_sources arena options/help options/options options/sampling options/storing
                       options/suite terminal/output terminal/progress)
list(TRANSFORM shared_cli_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/cli/\\0.c")
add_library(tare_shared_cli OBJECT ${shared_cli_sources})
add_library(tare_main_objects OBJECT cli/suite_main/main.c)
foreach(target tare_shared_cli tare_main_objects)
  target_include_directories(${target} PRIVATE include cli)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endforeach()
set(objects $<TARGET_OBJECTS:tare_shared_cli> $<TARGET_OBJECTS:tare_main_objects>)
add_custom_command(
  OUTPUT tare_main.o
  COMMAND ${CMAKE_LINKER} -r -o tare_main.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden tare_main.o
  DEPENDS tare_shared_cli tare_main_objects ${objects}
  COMMAND_EXPAND_LISTS)

add_library(tare_main STATIC tare_main.o)
set_target_properties(tare_main PROPERTIES LINKER_LANGUAGE C EXPORT_NAME main)
target_link_libraries(tare_main PUBLIC tare_static)
add_library(tare::main ALIAS tare_main)
