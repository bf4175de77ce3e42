# An outside project, which knows micro-seq only by its installed CMake package.
cmake_minimum_required(VERSION 3.18)
project(consumer C)

find_package(microseq 1.0 REQUIRED)
add_executable(draw ${EXAMPLES}/draw.c)
target_link_libraries(draw PRIVATE microseq::microseq)
