cudalab_module(explain DEPENDS cudalab_report)

# The pages are compiled in, so that an installed cudalab needs no files for them.
file(GLOB pages CONFIGURE_DEPENDS pages/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(page_list "")
foreach(page IN LISTS pages)
  get_filename_component(id "${page}" NAME_WE)
  file(READ "${page}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND page_list "{\"${id}\", \"${bytes}\"},\n")
endforeach()
file(CONFIGURE OUTPUT pages.def CONTENT "@page_list@" @ONLY)
target_include_directories(cudalab_explain PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
