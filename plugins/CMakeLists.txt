add_library(seq-commands STATIC
    common/call.c common/command.c common/pacer.c common/replies.c common/session.c
    common/text.c common/unsent.c common/wire.c common/words.c)
target_include_directories(seq-commands PUBLIC .)
target_link_libraries(seq-commands PUBLIC PkgConfig::GLIB PkgConfig::EVENT)

seq_add_module(plugin-line line/line.c line/reply.c)
target_link_libraries(plugin-line PRIVATE seq-commands)

seq_add_module(plugin-resp resp/frame.c resp/reply.c resp/resp.c)
target_link_libraries(plugin-resp PRIVATE seq-commands)

set(console ${CMAKE_CURRENT_SOURCE_DIR}/http/console)
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${console}
    ${console}/*.html ${console}/*.css ${console}/*.js ${console}/*.svg)
list(JOIN assets "," asset_names)
list(TRANSFORM assets PREPEND ${console}/)
add_custom_command(OUTPUT assets.c
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${console} -DFILES=${asset_names} -DOUTPUT=assets.c
        -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${assets} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)

seq_add_module(plugin-http
    http/connection.c http/console.c http/csv.c http/download.c http/http.c http/monitoring.c
    http/openapi.c http/origin.c http/pieces.c http/query.c http/request.c http/response.c
    http/shortcut.c http/spool.c
    ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
target_link_libraries(plugin-http PRIVATE seq-commands PkgConfig::JANSSON)
