// cudalab explore and cudalab profile.
#include "samples.h"

Test(explore, sweeps_every_combination) {
    Ran ran = ON_SIMULATOR("explore", "grid-stride", "--file", VECTORS, "--n=7", "--n", "1,000",
                           "--blocks", "2", "--threads", "16..48");
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.out, "\n      7       2       16        32");
    EXPECT_CONTAINS(ran.out, "  wrong-result\n  1,000       2       16        32");
    EXPECT_CONTAINS(ran.out, "  right\n  1,000       2       32        64");
    EXPECT_CONTAINS(ran.out, "  right\n  1,000       2       48        96");

    Ran shapes = ON_SIMULATOR("explore", "4", "--file", VECTORS, "--n", "100", "--sweep");
    EXPECT_STATUS(shapes, 0);
    EXPECT_CONTAINS(shapes.out, "  100      16    1,024    16,384");

    Ran refused = ON_SIMULATOR("explore", "4", "--file", VECTORS, "--threads", "2000");
    EXPECT_STATUS(refused, 2);
    EXPECT_CONTAINS(refused.err, "threads must be from 1 to 1024");
}

Test(explore, sweeps_the_shapes_of_a_lab_with_a_small_typical_size) {
    run_program(&(Invocation){.arguments = WORDS("cp", "-R", CUDALAB_SOURCE_DIR "/labs", ".")});
    const char *manifest = "labs/04-grid-stride/lab.json";
    scratch_write(manifest, replaced(read_text(scratch_path(manifest)), "1048576", "100"));
    Ran ran = ON_SIMULATOR("explore", "4", "--labs", "labs", "--file", VECTORS, "--sweep");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "  10      16    1,024    16,384");
}

Test(explore, names_what_is_wrong_with_its_arguments) {
    static const struct {
        const char *option, *value, *complaint;
    } cases[] = {{"--blocks", "2", "has no --blocks. It takes: --n "},
                 {"--swep", "--solutions", "Did you mean --sweep?"},
                 {"--n", "0", "not '0'"},
                 {"--n", "-5", "not '-5'"},
                 {"--n", "2^31", "not '2^31'"},
                 {"--n", "64..32", "rising range"},
                 {"--n", "--solutions", "not ''"},
                 {"3", "--solutions", "name one lab"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Ran ran = ON_SIMULATOR("explore", "2", cases[i].option, cases[i].value);
        EXPECT_STATUS(ran, 2);
        EXPECT_CONTAINS(ran.err, cases[i].complaint);
    }
}

// 64 x 64 elements are 128 warps' worth, and a column of 32 floats lies in 32 sectors.
Test(profile, counts_a_lab_by_line) {
    Ran ran = ON_SIMULATOR("profile", "7", "--file", (SOLUTIONS "07-transpose/mistakes/naive.cu"),
                           "--rows", "64", "--cols", "64");
    EXPECT_STATUS(ran, 0);
    expect_plain_and_narrow(ran.out);
    EXPECT_CONTAINS(ran.out,
                    "global loads          128    32.0    4.0 sectors   4.0\n"
                    "         global stores          128    32.0   32.0 sectors   4.0  <- 8x\n");
    EXPECT_CONTAINS(ran.out, "It measures no times");
    EXPECT_LACKS(ran.out, " ms");
}

Test(profile, counts_any_program_with_its_arguments) {
    const char *file = scratch_write("fill.cu", "#include <stdlib.h>\n"
                                                "__global__ void fill(int *data) {\n"
                                                "    data[2 * threadIdx.x] = 1; // \033[2J\n"
                                                "}\n"
                                                "int main(int, char **argv) {\n"
                                                "    int *data;\n"
                                                "    cudaMalloc(&data, 256);\n"
                                                "    for (int i = 0; i < atoi(argv[1]); i++)\n"
                                                "        fill<<<1, 32>>>(data);\n"
                                                "    return cudaFree(data);\n"
                                                "}\n");
    Ran ran = ON_SIMULATOR("profile", file, "--", "3");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out,
                    "    3 | data[2 * threadIdx.x] = 1; // \\x1b[2J\n"
                    "         global stores            3    32.0    8.0 sectors   4.0  <- 2x\n");
}
