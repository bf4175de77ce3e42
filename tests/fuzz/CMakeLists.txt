# libFuzzer comes with clang, so these programs are built by it, whichever compiler builds the rest.
find_program(SEQ_CLANG NAMES clang clang-14 REQUIRED DOC "clang that builds the fuzzers")

# The project's compiler sees the targets too, for its warnings and for clang-tidy's database.
add_library(fuzz-targets OBJECT line.c pattern.c query.c resp.c scanning.c)
target_include_directories(fuzz-targets PRIVATE
    ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(fuzz-targets PRIVATE PkgConfig::GLIB)

# seq_add_fuzzer(NAME MAX_LENGTH bytes SOURCES from-the-root... SEEDS inputs...)
function(seq_add_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" MAX_LENGTH "SOURCES;SEEDS")
    set(program ${CMAKE_CURRENT_BINARY_DIR}/fuzz-${name})
    set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus-${name})
    foreach(seed IN LISTS arg_SEEDS)
        string(SHA1 file "${seed}")
        file(WRITE ${corpus}/${file} "${seed}")
    endforeach()

    # A header's change rebuilds the objects of fuzz-targets, and so the program.
    list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
    add_custom_command(OUTPUT ${program}
        COMMAND ${SEQ_CLANG} -std=c11 -D_GNU_SOURCE -g -O1
            -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -Iinclude -Icore -Iplugins ${GLIB_CFLAGS}
            tests/fuzz/${name}.c ${arg_SOURCES} ${GLIB_LDFLAGS} -lcrypto -o ${program}
        DEPENDS ${arg_SOURCES} fuzz-targets $<TARGET_OBJECTS:fuzz-targets>
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        VERBATIM)
    add_custom_target(fuzzer-${name} ALL DEPENDS ${program})

    add_test(NAME fuzz_${name} COMMAND ${program} -max_total_time=3 -max_len=${arg_MAX_LENGTH}
        -timeout=25 -dict=${CMAKE_CURRENT_SOURCE_DIR}/tokens.dict ${corpus})
    set_tests_properties(fuzz_${name} PROPERTIES ENVIRONMENT G_SLICE=always-malloc LABELS fuzz)
endfunction()

# Some seeds stand at the limits, which a short run would not reach by itself.
string(REPEAT "a" 4075 long)
string(REPEAT "a " 64 many_words)
string(REPEAT "$1\r\na\r\n" 64 many_strings)

seq_add_fuzzer(line MAX_LENGTH 5000
    SOURCES tests/fuzz/scanning.c plugins/common/words.c
    SEEDS "NEXT ORD size=2\r\nnext 订单 seqName=\"A \\\"b\\\"\"\n" "${many_words}\n"
        "NEXT ORD seqName=name${long}\r\n")
seq_add_fuzzer(resp MAX_LENGTH 5000
    SOURCES tests/fuzz/scanning.c plugins/common/words.c plugins/resp/frame.c
    SEEDS "*3\r\n$4\r\nNEXT\r\n$3\r\nORD\r\n$6\r\nsize=2\r\nPING\r\n" "*64\r\n${many_strings}"
        "*2\r\n$4\r\nNEXT\r\n$4075\r\n${long}\r\n")
seq_add_fuzzer(query MAX_LENGTH 512
    SOURCES plugins/http/query.c
    SEEDS "prefix=%E8%AE%A2+A&size=2&&vars.branch=a=b&force")
seq_add_fuzzer(pattern MAX_LENGTH 512
    SOURCES core/code/pattern.c core/base/arena.c core/code/code.c core/code/date_field.c
        core/code/check_digit.c core/base/error.c core/code/layout.c core/base/scope.c
        core/base/text.c core/code/counter.c core/code/scramble.c
    SEEDS "INV-{branch}-{yyyy}{MM}{dd}-{n:5}" "{n:3}/{fyy}-{fyy_end}"
        "L{wyyyy}W{ww}-{n:3}{check:mod97}" "P{y}{MMM}-{n:AA###}" "{n:3}/{MM:roman}/{yyyy+543}"
        "T{yyyy-1911}{n:######:scramble=k3v9q}{check:be97}")
