// Fresh host memory is filled with a word that data hardly ever holds. See runtime/host_unset.h.
#include "host/client/channel.h"

#include <wchar.h>

// Filling costs time, and pages that the program might never have touched.
#define MAX_MARKED_BYTES (16 << 20)
#define MARKED_STACK_BYTES (256 << 10)

_Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemset fills words");

static uint32_t unset_word;

void *cudalab_mark_unset(void *bytes, size_t size) {
    if (bytes && unset_word)
        wmemset(bytes, (wchar_t)unset_word,
                (size < MAX_MARKED_BYTES ? size : MAX_MARKED_BYTES) / sizeof(wchar_t));
    return bytes;
}

void cudalab_mark_stack_unset(void) {
    wchar_t stack[MARKED_STACK_BYTES / sizeof(wchar_t)];
    __asm__ volatile("" : : "r"(cudalab_mark_unset(stack, sizeof stack)) : "memory");
}

void unset_choose_word(uint32_t word) {
    unset_word = word;
}
