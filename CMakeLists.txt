cmake_minimum_required(VERSION 3.18)
project(micro-seq VERSION 2.0.0 DESCRIPTION "Serial numbers that never repeat" LANGUAGES C)

option(BUILD_TESTING "Build the tests" ON)
option(SEQ_WERROR "Treat warnings as errors" OFF)
set(SEQ_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(EVENT REQUIRED IMPORTED_TARGET libevent>=2.1.12)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto>=3)
pkg_check_modules(TLS REQUIRED IMPORTED_TARGET libevent_openssl openssl>=3)
# Debian's dbi.pc names a folder that does not exist.
find_library(DBI_LIBRARY dbi REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wvla
    -Wno-missing-field-initializers -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${SEQ_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)
if(SEQ_SANITIZE)
    add_compile_options(-fsanitize=${SEQ_SANITIZE} -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SEQ_SANITIZE})
endif()
include_directories(include)
# A draw passes through many small functions in different files.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()
# GCC clears a struct with `rep stos`, which takes much longer than libc does on a few hundred bytes.
if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_C_COMPILER_ID STREQUAL GNU
   AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_compile_options(-mstringop-strategy=libcall)
endif()

# The program and the library find their modules by a relative path, so both trees can be moved.
# The build tree has that path too.
set(SEQ_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/micro-seq)
file(RELATIVE_PATH SEQ_MODULES_FROM_PROGRAM
    ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/micro-seq)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
get_filename_component(SEQ_MODULE_OUTPUT
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${SEQ_MODULES_FROM_PROGRAM} ABSOLUTE)
get_filename_component(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${SEQ_MODULE_OUTPUT} DIRECTORY)

function(seq_add_module name)
    add_library(${name} MODULE ${ARGN})
    set_target_properties(${name} PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${SEQ_MODULE_OUTPUT})
    install(TARGETS ${name} DESTINATION ${SEQ_MODULE_DIR})
endfunction()

add_subdirectory(core)
add_subdirectory(drivers)
add_subdirectory(plugins)
include(cmake/Install.cmake)

if(BUILD_TESTING)
    enable_testing()
    include(cmake/Mutate.cmake)
    add_subdirectory(tests)
endif()
