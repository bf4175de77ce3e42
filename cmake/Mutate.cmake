# seq_mutate(OUT_FILE SOURCE FROM TO [FROM TO ...])
#
# Writes a copy of SOURCE with each FROM replaced, so that tests can show a broken guard being
# caught. A FROM that is no longer in the source stops the build, lest the mutant be the original.
function(seq_mutate out source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    math(EXPR last "${ARGC} - 2")
    foreach(from RANGE 2 ${last} 2)
        math(EXPR to "${from} + 1")
        string(FIND "${text}" "${ARGV${from}}" found)
        if(found EQUAL -1)
            message(FATAL_ERROR "${source} no longer has: ${ARGV${from}}")
        endif()
        string(REPLACE "${ARGV${from}}" "${ARGV${to}}" text "${text}")
    endforeach()
    file(WRITE ${out}.new "${text}")
    configure_file(${out}.new ${out} COPYONLY)
endfunction()
