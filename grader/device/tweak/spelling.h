// Instructions in the words of the source, as far as they can be told.
#pragma once

#include "device/tweak/listing.h"

typedef struct {
    Text old, new;
} Respelling;

// What the edit is part of, before and after it: the innermost operation, or with `has_context` as
// much around that as is short. Both stay empty if the source has no words for it.
Respelling spell_change(const Listing *listing, const Edit *edit, bool has_context);
void respelling_free(Respelling *respelling);
void spell_operand(Text *out, const Listing *listing, const PtxOperand *operand);

enum { MOST_INDICES = 6 };

typedef struct {
    int64_t value, stride;
} ConstantIndex;

// Those of an access that are plain numbers. Returns how many there are.
size_t spell_constant_indices(const Listing *listing, const PtxInstruction *access,
                              ConstantIndex indices[MOST_INDICES]);

// "threadIdx" and so on, with the special register's name; up to a NULL.
typedef struct {
    const char *ptx, *source;
} BuiltIn;
extern const BuiltIn built_ins[];
// NULL unless the name is that of an axis of one.
const BuiltIn *built_in_named(const char *name);
