# What `cmake --install` and the .deb hold.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS linkrecd linkrec COMPONENT programs)
foreach(program linkrec linkrecd)
  install(FILES deploy/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME ${program} COMPONENT support)
endforeach()
install(DIRECTORY docs deploy DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS
        COMPONENT support PATTERN secrets EXCLUDE PATTERN *.key EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT support)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT support)

# The client library, with the protos for other languages.
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/linkrec)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/linkrec)
foreach(library base client messages proto)
  set_target_properties(linkrec_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS linkrec_${library} EXPORT linkrecTargets COMPONENT support
          INCLUDES DESTINATION ${headers})
endforeach()
target_compile_features(linkrec_client INTERFACE cxx_std_20)
install(FILES client/client.h DESTINATION ${headers}/client COMPONENT support)
install(FILES core/base/defaults.h core/base/error.h core/base/limits.h
        DESTINATION ${headers}/core/base COMPONENT support)
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/linkrec proto/linkrec DESTINATION ${headers}
        COMPONENT support FILES_MATCHING PATTERN *.h PATTERN *.proto PATTERN internal EXCLUDE)
install(EXPORT linkrecTargets NAMESPACE linkrec:: DESTINATION ${package} COMPONENT support)
write_basic_package_version_file(linkrecConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/linkrecConfig.cmake ${PROJECT_BINARY_DIR}/linkrecConfigVersion.cmake
        DESTINATION ${package} COMPONENT support)

# These have fixed places, so only the .deb has them.
install(FILES deploy/debian/linkrecd.service deploy/debian/linkrec-sync.service
        DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES deploy/debian/linkrecd.conf DESTINATION /etc/linkrec
        COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The linkrec authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "gRPC service that suggests whom to follow")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The server linkrecd, its client linkrec, and a C++ client library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libfmt-dev, libgrpc++-dev, libprotobuf-dev, libutf8proc-dev, protobuf-compiler-grpc, pkg-config")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(file conffiles postinst prerm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/${file})
endforeach()
include(CPack)
