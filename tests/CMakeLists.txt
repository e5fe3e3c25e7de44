# End-to-end tests, one folder an area.

# cudalab_test_library(NAME SOURCE [target...]): what several tests share, compiled and linted once.
function(cudalab_test_library name source)
  if(TARGET deps::criterion)
    add_library(${name} STATIC ${source})
    target_link_libraries(${name} PUBLIC test_support ${ARGN})
  endif()
endfunction()

cudalab_add_subfolders()
