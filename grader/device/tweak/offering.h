// The state while a function's instructions are gone through for the tweaks that they allow.
#pragma once

#include "device/tweak/spelling.h"

enum { MOST_OFFERS = 1 << 16 };

// A variable or a built-in one, where a statement reads it.
typedef struct {
    Edit as_operand, as_value;
    const char *name;
    const SourceType *type;
    const DebugVariable *variable;
} Mention;

typedef struct {
    Tweaks *tweaks;
    Listing listing;
    const char *function;
    LIST(const DebugAssignment *) variables; // the first assignment of each
    Map unread;                              // those that nothing reads, by address
    const DebugVariable *unused;             // one of them, with a value from memory or a call

    // The instruction, and its statement so far.
    const PtxInstruction *at;
    SourcePlace place;
    uint32_t index, position, offers;
    LIST(Mention) mentions;
    Tweak common; // to the tweaks of one operand
} Offering;

// One tweak. Nothing if the words are empty.
void offer_edits(Offering *offering, int odds, const char *words, const Edit *edits, size_t count);
// The same for one edit of the current instruction, which it puts into words.
void offer(Offering *offering, int odds, Edit edit);

void offering_note_use(Offering *offering, const DebugVariable *variable);
// For "mul" and "s32", "mul.lo.s32". NULL if the type has no such operation.
const char *offering_opcode(Offering *offering, const char *name, const char *type);

// ---- operand_offers.c ----

void offer_for_operand(Offering *offering, uint32_t operand);
// For a sum, once its operands have had their turn.
void offer_other_layouts(Offering *offering);
// Whether the variable of that first assignment can stand for a value of the type here.
bool offering_has_at_hand(const Offering *offering, const DebugAssignment *first,
                          const SourceType *type);
// Whether the current operation reads the variable already, or else the special register.
bool offering_has_input(const Offering *offering, const DebugVariable *variable, const char *name);

static inline uint32_t offering_number_of(const Offering *offering,
                                          const DebugAssignment *assignment) {
    return (uint32_t)(assignment - offering->listing.debug->assignments);
}

static inline bool type_is_integer(const SourceType *type) {
    return type->kind == SOURCE_SIGNED || type->kind == SOURCE_UNSIGNED;
}

static inline PtxOperand ptx_integer(int64_t value) {
    return (PtxOperand){PTX_INTEGER, .value = value};
}
