cudalab_module(speed DEPENDS cudalab_grade m)

# cudalab compiles labs' speed.c and cpu_loop.c and the ceilings when it first needs them.
set(client_folder ${PROJECT_BINARY_DIR}/lib/cudalab)
configure_file(workload.h ${client_folder}/include/speed/workload.h COPYONLY)
configure_file(cpu_loop.h ${client_folder}/include/speed/cpu_loop.h COPYONLY)
file(GLOB ceilings RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ceilings/*.cu)
foreach(ceiling IN LISTS ceilings)
  configure_file(${ceiling} ${client_folder}/${ceiling} COPYONLY)
endforeach()
