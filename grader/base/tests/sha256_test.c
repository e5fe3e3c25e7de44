#include "base/sha256.h"

#include <criterion/criterion.h>
#include <string.h>

// The examples of FIPS 180-4.
Test(sha256, gives_the_published_digests) {
    cr_expect_str_eq(sha256_of("", 0).hex,
                     "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    cr_expect_str_eq(sha256_of("abc", 3).hex,
                     "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    const char *two_blocks = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    cr_expect_str_eq(sha256_of(two_blocks, strlen(two_blocks)).hex,
                     "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

Test(sha256, takes_its_input_in_pieces) {
    Sha256 hash = {0};
    for (int i = 0; i < 100000; i++)
        sha256_add(&hash, "aaaaaaaaaa", 10);
    cr_expect_str_eq(sha256_finish(hash).hex,
                     "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}
