#include "base/text.h"
#include "host/build/options.h"

#include <criterion/criterion.h>

static NvccCommand command;
#define PARSE(...)                                                                                 \
    (nvcc_command_free(&command),                                                                  \
     command = nvcc_command_parse((const char *const[]){__VA_ARGS__, NULL}))

static const char *joined(const Words *words) {
    static Text text;
    text_free(&text);
    LIST_FOR_EACH (word, words)
        text_printf(&text, "%s%s", text.length ? " " : "", *word);
    return text_string(&text);
}

Test(options, drops_the_architecture_in_every_spelling) {
    PARSE("-arch=sm_35", "-arch", "native", "--gpu-architecture=sm_90", "-gencode",
          "arch=compute_60,code=sm_60", "--generate-code=arch=compute_52,code=[compute_52,sm_52]",
          "-O3", "a.cu");
    cr_expect_str_eq(joined(&command.options), "-O3");
    cr_expect_str_eq(joined(&command.inputs), "a.cu");
}

Test(options, tells_values_from_files) {
    PARSE("-I", "include", "-DN=4", "-o", "a.out", "-Xcompiler", "-Wall", "-x", "cu", "a.cpp",
          "b.o");
    cr_expect_str_eq(joined(&command.options), "-I include -DN=4 -Xcompiler -Wall -x cu");
    cr_expect_str_eq(joined(&command.inputs), "a.cpp b.o");
    cr_expect_str_eq(command.output, "a.out");
}

Test(options, sets_nvidias_libraries_aside) {
    PARSE("a.o", "-lcudart", "-lm", "-lcublas,png", "-l", "cuda", "/usr/lib/libcurand.so.10",
          "libmine.a", "-lineinfo");
    cr_expect_str_eq(joined(&command.options), "-lm -lpng");
    cr_expect_str_eq(joined(&command.inputs), "a.o libmine.a");
    cr_expect_str_eq(joined(&command.nvidia_libraries), "-lcublas -lcuda /usr/lib/libcurand.so.10");
}

Test(options, knows_the_mode) {
    cr_expect_eq(PARSE("a.cu").mode, NVCC_LINK);
    cr_expect_eq(PARSE("-dlink", "a.o").mode, NVCC_DEVICE_LINK);
    cr_expect_eq(PARSE("-M", "-c", "a.cu").mode, NVCC_TRANSLATE);
    cr_expect_eq(PARSE("--version").mode, NVCC_QUERY);
    cr_expect_eq(PARSE("-dc", "a.cu").mode, NVCC_COMPILE);
    cr_expect(command.is_relocatable);
    cr_expect_not(PARSE("-rdc=false", "a.cu").is_relocatable);
}
