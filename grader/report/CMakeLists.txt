cudalab_module(report DEPENDS cudalab_picture deps::jansson deps::utf8proc)

# Defines the string NAME as the files in page/, one after the other.
function(embed_page_files name)
  set(bytes "")
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
    file(READ page/${file} more HEX)
    string(APPEND bytes "${more}")
  endforeach()
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT ${name}.c CONTENT "const unsigned char ${name}[] = {${bytes}0};\n")
  target_sources(cudalab_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endfunction()

embed_page_files(page_style page.css picture.css)
embed_page_files(page_script common.js inspector.js map.js warps.js main.js)
