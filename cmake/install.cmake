include(CMakePackageConfigHelpers)

install(TARGETS tare)
install(TARGETS tare_shared tare_static tare_main EXPORT tare-targets)
install(DIRECTORY include/tare TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tare)
write_basic_package_version_file(tare-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tare-targets NAMESPACE tare:: DESTINATION ${package_dir})
install(FILES cmake/tare-config.cmake ${PROJECT_BINARY_DIR}/tare-config-version.cmake
        DESTINATION ${package_dir})

# Relative to the .pc file, so that it holds for whichever prefix is given at install time.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(file tare.pc tare-main.pc)
  configure_file(cmake/${file}.in ${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

# The command writes its own man page and completions, so a cross build goes without.
function(install_printed file destination)
  add_custom_command(OUTPUT ${file} COMMAND tare ${ARGN} > ${file} DEPENDS tare)
  add_custom_target(print_${file} ALL DEPENDS ${file})
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${destination})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  install_printed(tare.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  install_printed(tare.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completions bash)
  install_printed(_tare ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completions zsh)
  install_printed(tare.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completions fish)
endif()
