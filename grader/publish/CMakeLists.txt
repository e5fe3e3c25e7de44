cudalab_module(publish DEPENDS cudalab_report deps::archive)
if(TARGET cudalab_course)
  target_link_libraries(cudalab_publish PUBLIC cudalab_course)
endif()
