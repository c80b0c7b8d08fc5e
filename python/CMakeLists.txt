# The wheel: the extension and the command, each with libtare, json-c, SQLite and zlib inside it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.SABIModule)

file(GLOB native_sources CONFIGURE_DEPENDS native/*.c)
Python_add_library(_native MODULE USE_SABI 3.10 WITH_SOABI ${native_sources})
set_target_properties(_native PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(_native PRIVATE tare::main)
# Keeps our copies of libtare, json-c, SQLite and zlib from meeting any others in the process.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

install(TARGETS _native DESTINATION tare)
install(TARGETS tare DESTINATION ${SKBUILD_SCRIPTS_DIR})

# json-c's MIT licence asks for its notice to travel with it.
find_file(JSON_C_NOTICE NAMES libjson-c-dev/copyright json-c/COPYING
          PATHS /usr/share/doc /usr/share/licenses)
if(JSON_C_NOTICE)
  install(FILES ${JSON_C_NOTICE} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME json-c)
endif()
