# All that the server and the library share. It is an archive, so that a test may link an object of
# its own in place of one of these.
add_library(seq-core STATIC
    base/arena.c base/clock.c base/code.c base/date_field.c base/error.c base/log.c base/recent.c
    base/text.c
    config/config.c config/frontends.c config/module.c config/pattern.c config/reader.c
    config/series.c config/tokens.c
    engine/copy.c engine/decide.c engine/draw.c engine/edit.c engine/engine.c engine/export.c
    engine/import.c engine/job.c engine/keys.c engine/ledger.c engine/link.c engine/load.c
    engine/memory.c engine/overlap.c engine/read.c engine/sheet.c engine/store.c engine/strays.c
    engine/txn.c
    backend/backend.c backend/cache.c backend/lane.c backend/reader.c backend/worker.c
    backend/writer.c
    ops/access.c ops/field.c ops/metrics.c ops/params.c ops/records.c ops/render.c ops/series.c
    ops/service.c ops/table.c)
target_include_directories(seq-core PUBLIC .)
target_link_libraries(seq-core PUBLIC
    PkgConfig::GLIB PkgConfig::YAML Threads::Threads ${CMAKE_DL_LIBS})

add_library(seq-server OBJECT
    net/frontend.c net/notify.c net/relay.c net/server.c net/socket.c net/tls.c
    cli/export.c cli/import.c cli/jsonl.c cli/main.c)
target_compile_definitions(seq-server PRIVATE
    SEQ_VERSION="${PROJECT_VERSION}" MODULES_FROM_PROGRAM="${SEQ_MODULES_FROM_PROGRAM}")
target_link_libraries(seq-server PUBLIC
    seq-core PkgConfig::TLS PkgConfig::EVENT PkgConfig::JANSSON)

add_executable(micro-seq)
target_link_libraries(micro-seq PRIVATE seq-server)
install(TARGETS micro-seq)

add_library(microseq SHARED api/pack.c api/seqapi.c)
target_compile_definitions(microseq PRIVATE MODULES_FROM_LIBRARY="micro-seq")
target_link_libraries(microseq PRIVATE seq-core)
target_link_options(microseq PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(microseq PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
