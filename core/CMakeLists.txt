# All that the server and the library share. It is an archive, so that a test may link an object of
# its own in place of one of these.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c code/*.c config/*.c txn/*.c overlap/*.c series/*.c
    gapless/*.c sequence/*.c ledger/*.c witness/*.c engine/*.c transfer/*.c backend/*.c ops/*.c)
add_library(seq-core STATIC ${sources} api/blocking.c api/pack.c)
target_include_directories(seq-core PUBLIC .)
target_compile_definitions(seq-core PRIVATE
    INSTALLED_CONFIG_FOLDER="${CMAKE_INSTALL_FULL_SYSCONFDIR}/micro-seq")
target_link_libraries(seq-core PUBLIC
    PkgConfig::GLIB PkgConfig::YAML PkgConfig::JANSSON PkgConfig::CRYPTO Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS net/*.c cli/*.c)
add_library(seq-server OBJECT ${sources})
target_compile_definitions(seq-server PRIVATE
    SEQ_VERSION="${PROJECT_VERSION}" MODULES_FROM_PROGRAM="${SEQ_MODULES_FROM_PROGRAM}")
target_link_libraries(seq-server PUBLIC seq-core ${CSV_LIBRARY} PkgConfig::TLS PkgConfig::EVENT)

add_executable(micro-seq)
target_link_libraries(micro-seq PRIVATE seq-server)
install(TARGETS micro-seq)

add_library(microseq SHARED api/seqapi.c)
target_compile_definitions(microseq PRIVATE MODULES_FROM_LIBRARY="micro-seq")
target_link_libraries(microseq PRIVATE seq-core)
target_link_options(microseq PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(microseq PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
