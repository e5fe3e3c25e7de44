# Seeds name their operations, so that they outlive a renumbering.
set(protocol ${PROJECT_SOURCE_DIR}/grader/host/client/protocol.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protocol})
file(READ ${protocol} header)
string(REGEX MATCHALL "\n    OP_[A-Z_0-9]+" operations "${header}")
list(TRANSFORM operations REPLACE "\n    OP_(.*)" "\"\\1\"")
list(JOIN operations ",\n" names)
list(JOIN operations "\n" words)
file(CONFIGURE OUTPUT operations.def CONTENT "${names}\n")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/protocol.dict CONTENT "${words}\n\" $1\"\n\" -1\"\n")

# The fuzzers need clang and an instrumented grader, so ./run builds them in a folder of their own.
# Other builds only know how to compile them, for clang-tidy and editors.
foreach(name ptx protocol)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}_fuzzer.c mutator.c)
  target_include_directories(fuzz_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_ptx PRIVATE cudalab_device)
target_link_libraries(fuzz_protocol PRIVATE cudalab_host)

set(settings FUZZ_BUILD=${PROJECT_BINARY_DIR}/fuzz CUDALAB_NVCC=${CUDALAB_REAL_NVCC}
             CUDALAB_HOST_CXX=${CUDALAB_HOST_CXX})
add_test(NAME fuzz COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run)
set_tests_properties(fuzz PROPERTIES LABELS "project;fuzz" SKIP_RETURN_CODE 77 TIMEOUT 1800
                                     COST 100 ENVIRONMENT "${settings}")
