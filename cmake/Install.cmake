# What `cmake --install` adds to the program and its modules.
include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/generated)

# The library. Its pkg-config file and CMake package hold no absolute path, so they can be moved.
install(TARGETS microseq EXPORT microseq INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/micro-seq TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/microseq)
install(EXPORT microseq NAMESPACE microseq:: FILE microseq-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${generated}/microseq-config-version.cmake
    COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/microseq-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH SEQ_HEADERS_FROM_LIBRARY
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/microseq.pc.in ${generated}/microseq.pc @ONLY)
install(FILES ${generated}/microseq.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The manual.
install(FILES packaging/man/micro-seq.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/man/micro-seq.yaml.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES CHANGELOG.md README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY etc TYPE DOC FILES_MATCHING PATTERN "*.yaml" PATTERN "*.yml")

# The service. Its files name absolute paths, so they wait for the prefix that `--install` is given.
configure_file(cmake/InstallService.cmake.in ${generated}/InstallService.cmake @ONLY)
install(SCRIPT ${generated}/InstallService.cmake)
