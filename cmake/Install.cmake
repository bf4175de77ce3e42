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

# The manual. Two of its pages are also the man pages.
find_program(SEQ_LOWDOWN lowdown REQUIRED)
function(seq_add_man_page name section page summary)
    set(output ${PROJECT_BINARY_DIR}/man/${name}.${section})
    set(script ${PROJECT_SOURCE_DIR}/packaging/man/to_man.awk)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man)
    add_custom_command(OUTPUT ${output}
        COMMAND awk -v name=${name} -v summary=${summary} -v output=${output}.md -f ${script} ${page}
        COMMAND ${SEQ_LOWDOWN} -s -Tman --out-no-smarty -M title=${name} -M section=${section}
            -M date=${SEQ_MAN_DATE} -M "source=micro-seq ${PROJECT_VERSION}" -o ${output} ${output}.md
        DEPENDS ${script} ${page} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
    add_custom_target(man${section} ALL DEPENDS ${output})
    install(FILES ${output} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()
string(TIMESTAMP SEQ_MAN_DATE %Y-%m-%d UTC) # follows SOURCE_DATE_EPOCH
seq_add_man_page(micro-seq 1 docs/shell.md "hand out serial numbers, and never the same one twice")
seq_add_man_page(micro-seq.yaml 5 docs/configuration.md "the configuration of micro-seq")
install(FILES CHANGELOG.md CONTRIBUTING.md README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY etc TYPE DOC FILES_MATCHING PATTERN "*.yaml" PATTERN "*.yml")

# The service. Its files name absolute paths, so they wait for the prefix that `--install` is given.
configure_file(cmake/InstallService.cmake.in ${generated}/InstallService.cmake @ONLY)
install(SCRIPT ${generated}/InstallService.cmake)
