#include "base/sha256.h"

#include <nettle/base16.h>
#include <string.h>

static struct sha256_ctx *context_of(Sha256 *hash) {
    if (!hash->has_begun)
        sha256_init(&hash->context);
    hash->has_begun = true;
    return &hash->context;
}

void sha256_add(Sha256 *hash, const void *bytes, size_t length) {
    if (length) // an empty Text has no bytes to point to
        sha256_update(context_of(hash), length, bytes);
}

void sha256_add_string(Sha256 *hash, const char *string) {
    sha256_add(hash, string ? string : "", string ? strlen(string) + 1 : 1);
}

Digest sha256_finish(Sha256 hash) {
    uint8_t bytes[SHA256_DIGEST_SIZE];
    sha256_digest(context_of(&hash), sizeof bytes, bytes);
    Digest digest = {0};
    base16_encode_update(digest.hex, sizeof bytes, bytes);
    return digest;
}

Digest sha256_of(const void *bytes, size_t length) {
    Sha256 hash = {0};
    sha256_add(&hash, bytes, length);
    return sha256_finish(hash);
}
