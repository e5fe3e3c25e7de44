# Writes to RECORD the digest of SOURCE and of each header that it includes, but for the system's.
# check_module.c takes the module beside RECORD only while its own list is the same.
execute_process(COMMAND ${COMPILER} -MM -MT module -D_GNU_SOURCE -I${INCLUDE} ${SOURCE}
                OUTPUT_VARIABLE rule COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "^module:|\\\\\n" "" rule "${rule}")
string(REPLACE "$$" "$" rule "${rule}")
string(REGEX REPLACE "['\"]" "\\\\\\0" rule "${rule}")
separate_arguments(files UNIX_COMMAND "${rule}")
set(record "")
foreach(file IN LISTS files)
  file(SHA256 "${file}" digest)
  if(NOT record MATCHES ${digest})
    string(APPEND record "${digest}\n")
  endif()
endforeach()
file(WRITE "${RECORD}" "${record}")
