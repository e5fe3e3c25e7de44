// Changing bytes mostly breaks the syntax, so most mutations replace one word by a like one.
#include "base/alloc.h"
#include "base/random.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

typedef struct {
    const char *start;
    size_t length;
} Word;

static const char *const numbers[] = {"0",
                                      "1",
                                      "2",
                                      "3",
                                      "4",
                                      "8",
                                      "31",
                                      "32",
                                      "33",
                                      "255",
                                      "4096",
                                      "65536",
                                      "-1",
                                      "-8",
                                      "2147483647",
                                      "2147483648",
                                      "4294967295",
                                      "4294967296",
                                      "0x100000001",
                                      "0x300000000000",
                                      "0x4000000000000000",
                                      "0x7fffffffffffffff",
                                      "0x8000000000000000",
                                      "-4096"};
static const char *const qualifiers[] = {
    ".b8",     ".s8",    ".u16",   ".b32",    ".s32",  ".u64", ".s64", ".b128",
    ".f16",    ".f16x2", ".f32",   ".f64",    ".pred", ".v2",  ".v4",  ".local",
    ".shared", ".const", ".param", ".global", ".wide", ".hi",  ""};

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

// With the sign before it that tells its kind, if there is one.
static Word word_at(const char *text, size_t size, size_t at) {
    size_t start = at, end = at;
    while (start > 0 && is_in_word(text[start - 1]))
        start--;
    while (end < size && is_in_word(text[end]))
        end++;
    if (start > 0 && text[start - 1] && strchr(".%$", text[start - 1]))
        start--;
    return (Word){text + start, end - start};
}

static Word like_word(const char *text, size_t size, Word old, uint64_t *random) {
    const char *listed =
        isdigit((unsigned char)*old.start) ? numbers[random_next(random) % COUNT_OF(numbers)]
        : *old.start == '.'                ? qualifiers[random_next(random) % COUNT_OF(qualifiers)]
                                           : NULL;
    if (listed && random_next(random) % 4)
        return (Word){listed, strlen(listed)};
    Word other = old;
    for (int tries = 0; tries < 8; tries++) {
        other = word_at(text, size, random_next(random) % size);
        if (other.length && *other.start == *old.start)
            break;
    }
    return other;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    uint64_t random = seed;
    char *text = (char *)bytes, copy[64];
    Word old = size ? word_at(text, size, random_next(&random) % size) : (Word){0};
    if (!old.length || random_next(&random) % 4 == 0)
        return LLVMFuzzerMutate(bytes, size, most);
    Word like = like_word(text, size, old, &random);
    if (like.length > sizeof copy || size - old.length + like.length > most)
        return LLVMFuzzerMutate(bytes, size, most);
    size_t at = (size_t)(old.start - text);
    memcpy(copy, like.start, like.length);
    memmove(text + at + like.length, text + at + old.length, size - at - old.length);
    memcpy(text + at, copy, like.length);
    return size - old.length + like.length;
}
