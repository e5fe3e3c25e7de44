cudalab_module(grade DEPENDS cudalab_runtime cudalab_gpu deps::jansson Threads::Threads
               ${CMAKE_DL_LIBS})

# For the checks that cudalab compiles by itself: those of labs kept elsewhere.
configure_file(check.h ${PROJECT_BINARY_DIR}/lib/cudalab/include/grade/check.h COPYONLY)
