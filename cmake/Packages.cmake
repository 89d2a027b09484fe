# `cpack` makes a .deb and a .tar.gz. In place of the component tool, the tarball has portable: a
# launcher, the tool, and the libraries that another system may lack.

set(portable COMPONENT portable EXCLUDE_FROM_ALL)
set(private_folder lib/linerate)
install(PROGRAMS cmake/launcher.sh DESTINATION bin RENAME linerate ${portable})
install(TARGETS linerate RUNTIME_DEPENDENCY_SET needed RUNTIME DESTINATION libexec ${portable})
# The C and C++ runtimes stay the system's, since its drivers need them too.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${private_folder} ${portable}
  PRE_INCLUDE_REGEXES "^lib(fmt|hwloc|hwy)[.]" PRE_EXCLUDE_REGEXES .)
install(TARGETS linerate RUNTIME_DEPENDENCY_SET loader RUNTIME DESTINATION libexec ${portable})
install(RUNTIME_DEPENDENCY_SET loader DESTINATION ${private_folder}/opencl ${portable}
  PRE_INCLUDE_REGEXES "^libOpenCL[.]" PRE_EXCLUDE_REGEXES .)

# The notices of what is compiled in or carried, as Debian has them.
foreach(package libcli11-dev libfmt-dev libhwloc-dev libhwy-dev libjs-chart.js nlohmann-json3-dev
                ocl-icd-libopencl1 opencl-clhpp-headers)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences"
    RENAME ${package} COMPONENT docs OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/cmake/PackageComponents.cmake")
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_PACKAGE_CONTACT "The linerate contributors")
set(CPACK_PACKAGE_DESCRIPTION
  "linerate times transfers, memory, copies, transposes, streams and launches on
CUDA and OpenCL, verifies each figure, and says why one is low. The package
has the tool, and the static C++ library with its headers.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "linerate-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "pocl-opencl-icd | opencl-icd, libfmt-dev, libhwy-dev, ocl-icd-opencl-dev")
include(CPack)
