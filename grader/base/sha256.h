// SHA-256 (FIPS 180-4), for keys that a submission must not be able to forge.
#pragma once

#include <nettle/sha2.h>
#include <stdbool.h>

// A zeroed Sha256 has hashed nothing.
typedef struct {
    struct sha256_ctx context;
    bool has_begun;
} Sha256;

typedef struct {
    char hex[65];
} Digest;

void sha256_add(Sha256 *hash, const void *bytes, size_t length);
// With its NUL, so that consecutive strings stay apart. NULL counts as "".
void sha256_add_string(Sha256 *hash, const char *string);
Digest sha256_finish(Sha256 hash);
Digest sha256_of(const void *bytes, size_t length);
