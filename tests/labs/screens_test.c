// The first screen that a beginner sees for each of the commonest mistakes: where, why, and what
// to try, but not the answer.
#include "support/support.h"

enum { SCREEN_LINES = 24, SCREEN_COLUMNS = 80 };

typedef struct {
    const char *lab, *mistake;
    const char *blamed; // a part of the line to look at
    const char *why, *help;
    const char *answer; // what the screen must not give away
} Screen;

// What fits on the screen, as one line with single spaces, so that wrapping does not matter.
static const char *first_screen(const char *report) {
    const char *at = report;
    for (int line = 0, column = 0; *at && line < SCREEN_LINES; at++) {
        if (*at == '\n' || column++ == SCREEN_COLUMNS) {
            line++;
            column = 0;
        }
    }
    return unwrapped(xformat("%.*s", (int)(at - report), report));
}

static void expect_screen(Screen expected) {
    const char *path =
        xformat(CUDALAB_SOURCE_DIR "/solutions/%s/mistakes/%s.cu", expected.lab, expected.mistake);
    const char *source = read_text(path);
    Ran ran = RUN_CUDALAB("grade", expected.lab, "--device", "sim", "--file", path);
    EXPECT_STATUS(ran, 1);
    const char *screen = first_screen(ran.out);
    const char *place =
        xformat("%s.cu:%d:", expected.mistake, line_holding(source, expected.blamed));
    EXPECT_CONTAINS(screen, place);
    EXPECT_CONTAINS(screen, expected.blamed);
    EXPECT_CONTAINS(screen, expected.why);
    EXPECT_CONTAINS(screen, expected.help);
    EXPECT_LACKS(screen, expected.answer);
}

Test(screens, first_track) {
    const Screen screens[] = {
        {"01-hello-threads", "does-not-wait", "hello_kernel<<<",
         "returned without waiting for the GPU", "A launch returns at once",
         "cudaDeviceSynchronize"},
        {"02-vector-add", "no-guard", "c[i] = a[i] + b[i];",
         "Thread 1 of block 0 reads d_a[1], but d_a has only 1 element",
         "does a guard keep the extra ones out?", "i < n"},
        {"02-vector-add", "one-block", "add_kernel<<<", "Only the first block is right",
         "enough blocks for all elements", "- 1) /"},
        {"02-vector-add", "copies-n-bytes", "cudaMemcpy(c, d_c, n,",
         "This copy brings back 1 of the 4 bytes", "counts bytes, not elements", "sizeof"},
        {"02-vector-add", "never-copied-back", "add_kernel<<<", "it was never copied back",
         "The GPU has memory of its own", "cudaMemcpyDeviceToHost"},
        {"03-reciprocal", "launch-not-checked", "reciprocal_kernel<<<",
         "The grader made this launch fail", "A launch returns nothing", "CUDA_CHECK(cudaGetLast"},
        {"04-grid-stride", "no-loop", "x[first] *= y[first];", "5 of the 10 elements are wrong",
         "There are more elements than threads", "gridDim"},
        {"05-matmul", "stored-by-columns", "c[n * M + m] = sum;", "The result is transposed",
         "how long is a row?", "m * N + n"},
    };
    for (size_t i = 0; i < COUNT_OF(screens); i++)
        expect_screen(screens[i]);
}

Test(screens, second_track) {
    const Screen screens[] = {
        {"07-transpose", "naive",
         "out[col * rows + row] =", "32 sectors per request of 32 floats; the target is at most 5",
         "neighbouring threads should use neighbouring addresses", "__shared__"},
        {"08-reduction", "naive", "atomicAdd(sum, in[i]);",
         "1 atomic on global memory per element; the target is at most 0.05",
         "add up its own values first", "__shfl"},
        {"09-tiled-matmul", "no-second-barrier", "sum += a_tile[y][k] * b_tile[k][x];",
         "Nothing decides which comes first", "__syncthreads()", "after the loop"},
        {"13-texture", "pixel-corners", "out[y * width + x] =", "half a pixel too far",
         "Where is the centre of a pixel?", "+ 0.5"},
    };
    for (size_t i = 0; i < COUNT_OF(screens); i++)
        expect_screen(screens[i]);
}

Test(screens, a_missed_overlap_comes_with_its_timeline) {
    expect_screen((Screen){"14-streams", "waits-in-the-loop", "cudaStreamSynchronize(down)",
                           "makes the host wait for an earlier download",
                           "upload AAA.....BB.....CCC", "after the loop"});
}
