foreach(name container install manual promises)
    seq_add_pytest(${name} ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
