pkg_check_modules(SQLITE REQUIRED sqlite3>=3.35.5) # for DROP COLUMN
pkg_check_modules(PQ REQUIRED IMPORTED_TARGET libpq)

add_library(microseq-dbi SHARED
    dbi/column.c dbi/keys.c dbi/ledger.c dbi/ledger_list.c dbi/metas.c dbi/query.c
    dbi/rows.c dbi/rows_list.c dbi/rows_write.c dbi/schema.c dbi/server.c dbi/sql.c
    dbi/statement.c dbi/store.c dbi/survey.c dbi/tables.c dbi/tickets.c ../plugins/common/text.c)
target_include_directories(microseq-dbi PUBLIC . PRIVATE ../plugins) # for common/text.h
target_link_libraries(microseq-dbi PUBLIC ${DBI_LIBRARY} PkgConfig::GLIB
    PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Its structs change between releases, and one process may load the drivers of several.
set_target_properties(microseq-dbi PROPERTIES
    OUTPUT_NAME microseq-dbi-${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LIBRARY_OUTPUT_DIRECTORY ${SEQ_MODULE_OUTPUT})
install(TARGETS microseq-dbi DESTINATION ${SEQ_MODULE_DIR})

foreach(name sqlite mysql pgsql)
    seq_add_module(driver-${name} ${name}/${name}.c)
    target_link_libraries(driver-${name} PRIVATE microseq-dbi)
    set_target_properties(driver-${name} PROPERTIES
        INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
endforeach()
target_sources(driver-mysql PRIVATE mysql/batch.c mysql/connect.c mysql/guard.c mysql/survey.c)
target_sources(driver-pgsql PRIVATE pgsql/batch.c pgsql/guard.c pgsql/prepared.c pgsql/session.c
    pgsql/survey.c)
target_sources(driver-sqlite PRIVATE sqlite/connection.c sqlite/files.c sqlite/gather.c
    sqlite/memo.c sqlite/native.c)
target_link_libraries(driver-pgsql PRIVATE PkgConfig::PQ)
target_include_directories(driver-sqlite SYSTEM PRIVATE ${SQLITE_INCLUDE_DIRS})
