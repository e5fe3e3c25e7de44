cudalab_library(lab DEPENDS cudalab_host ${CMAKE_DL_LIBS})
cudalab_unit_test(lab lab .)

# include/ has the headers that labs are written against, under the names that they were released by.
target_include_directories(cudalab_lab PUBLIC include)
file(GLOB_RECURSE headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS include/*.h)
foreach(header IN LISTS headers)
  configure_file(${header} ${PROJECT_BINARY_DIR}/lib/cudalab/${header} COPYONLY)
endforeach()
