// expect: output-limit
// The threads are meant to replace these loops, and the inner one advances the wrong counter.
#include <stdio.h>

extern "C" void hello_threads(int blocks, int threads_per_block) { // <-
    for (unsigned block = 0; block < blocks; block++) {
        for (unsigned thread = 0; thread < threads_per_block; block++) { // <-
            printf("Hello from block %d, thread %d\n", block, thread);   // <-
        }
    }
}
