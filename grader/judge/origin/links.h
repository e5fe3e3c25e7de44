// Which of the bytes that crossed are a call's inputs or results, as they stand.
#pragma once

#include "judge/attempt.h"

// `size` bytes from `position` among the crossings are those from `offset` in an array.
typedef struct {
    size_t position, offset, size;
} ArrayLink;

typedef LIST(ArrayLink) ArrayLinks;

// For an attempt with a record. The uploads of one input.
ArrayLinks links_to_input(const Attempt *attempt, int argument);
// The returns that make up one result, in their order. Empty unless they make up all of it.
ArrayLinks links_to_result(const Attempt *attempt, const Answer *answer);
// Where the last of them has that byte of the array; SIZE_MAX if none has.
size_t links_position_of(const ArrayLinks *links, size_t offset);

// A zero for each position. The caller frees it.
uint8_t *marks_new(const Attempt *attempt);
void marks_set(uint8_t *marks, size_t position, size_t size, uint8_t flags);
void marks_set_links(uint8_t *marks, const ArrayLinks *links, uint8_t flags);
void marks_set_inputs(uint8_t *marks, const Attempt *attempt, uint8_t flags);
// Marks the result's own returns as reached or, if the host makes it from others, all returns.
void marks_reach_result(uint8_t *marks, const Attempt *attempt, const Answer *answer);

static inline const uint8_t *crossing_bytes(const Crossings *crossings, const Crossing *crossing) {
    return (const uint8_t *)crossings->bytes.data + crossing->position;
}
