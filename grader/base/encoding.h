// The one place where bytes become text, and text becomes bytes again. Encodings have ICU's names.
#pragma once

#include "base/list.h"
#include "base/text.h"

#include <stdint.h>

typedef LIST(uint32_t) ByteOffsets;

// "UTF-8", or UTF-16 or UTF-32 in either byte order, with or without a byte order mark.
const char *encoding_of_file(const void *bytes, size_t length);
// "UTF-8", or else code page 437, which zips have by default.
const char *encoding_of_name(const char *name);

// Appends the text as UTF-8, with its byte order mark and its NULs. In "UTF-8", each stray byte is
// read as Windows-1252, so a file in that code page reads well, and so does a mixed one.
// `offsets`, unless NULL, gets where each byte of the text came from, and then where the last
// ended.
void encoding_decode(const char *encoding, const void *bytes, size_t length, Text *text,
                     ByteOffsets *offsets);
// Appends UTF-8 `text` in the encoding.
void encoding_encode(const char *encoding, const char *text, Text *bytes);
