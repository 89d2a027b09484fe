# What `cmake --install` installs, in the components library, tool and docs.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/linerate")
install(TARGETS linerate_library EXPORT linerate-targets
  ARCHIVE COMPONENT library
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/linerate TYPE INCLUDE COMPONENT library)
install(EXPORT linerate-targets NAMESPACE linerate:: DESTINATION "${package_folder}"
  COMPONENT library)

find_package(fmt REQUIRED)  # For its version.
configure_package_config_file(cmake/linerate-config.cmake.in linerate-config.cmake
  INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file(linerate-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/linerate-config.cmake"
              "${PROJECT_BINARY_DIR}/linerate-config-version.cmake"
  DESTINATION "${package_folder}" COMPONENT library)

if(LINERATE_TOOL)
  set_target_properties(linerate PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS linerate RUNTIME COMPONENT tool)
  install(FILES "${PROJECT_BINARY_DIR}/linerate.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1"
    COMPONENT docs)
endif()
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC COMPONENT docs)
install(DIRECTORY docs examples TYPE DOC COMPONENT docs REGEX examples/CMakeLists.txt EXCLUDE)
