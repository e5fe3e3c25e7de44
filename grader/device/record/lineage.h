// Where one value came from: the stores, loads, shuffles and arithmetic that went into it, back to
// what the host sent. All of it needs a record that keeps details and has flow, and borrows from
// it.
#pragma once

#include "device/record/record.h"

// A buffer, a variable, a shared array or a kernel's parameter.
typedef struct {
    const char *name;        // NULL if unknown
    const char *parameter;   // what the last kernel that got it calls it, or NULL
    size_t passed_to;        // that launch
    uint64_t parameter_bits; // bit i: it was passed in bytes 8i to 8i+7 of that one's parameters
    uint64_t size;
    uint32_t element_bytes; // 0 if unknown
    uint32_t first_place;
    bool is_shared, is_parameter, is_described;
} RecordedArray;

typedef struct {
    const char *kernel;
    Dim3 grid, block;
    SourcePlace place; // the kernel's
} RecordedLaunch;

const RecordedArray *record_arrays(const Record *record, size_t *count);
// If it has none: no kernel has met it.
void record_name_array(Record *record, const RecordedArray *array, const char *name);
const RecordedLaunch *record_launches(const Record *record, size_t *count);

typedef struct {
    size_t launch;
    uint64_t block; // ranks
    uint32_t thread;
} RecordedThread;

static inline bool threads_share_block(RecordedThread a, RecordedThread b) {
    return a.launch == b.launch && a.block == b.block;
}

static inline bool threads_are_one(RecordedThread a, RecordedThread b) {
    return threads_share_block(a, b) && a.thread == b.thread;
}

typedef struct {
    const RecordedArray *array; // NULL for none
    uint64_t offset;
    uint32_t bytes;
} ArrayPart;

static inline bool parts_overlap(ArrayPart a, ArrayPart b) {
    return a.array == b.array && (a.offset - b.offset < b.bytes || b.offset - a.offset < a.bytes);
}

// ---- The lineage ----

typedef enum {
    NODE_ROOT,       // the value that is asked about
    NODE_MOVE,       // its one source, unchanged
    NODE_SHUFFLE,    // the same from another lane
    NODE_ARITHMETIC, // its sources are its operands, in order
    NODE_MIXTURE,    // of several lanes' values: a vote, a warp's reduction, a tensor core's work
    NODE_LOAD,       // of `part`. Without a source, nothing in the record wrote that.
    NODE_STORE,
    NODE_ATOMIC, // of its operand, and what was there
    NODE_UPLOAD, // these three are the host's, and have no thread
    NODE_COPY,
    NODE_FILL,
} NodeKind;

typedef struct {
    NodeKind kind;
    bool has_value;
    bool is_data;           // else it only chose an element, a lane or a side of a ?:
    bool is_zeroed;         // a product with a 0, whose other factor is left out
    bool is_whole_transfer; // of the host's: it set nothing but `part`
    uint32_t step;
    uint32_t first_source, last_source; // see FOR_EACH_SOURCE
    uint64_t value;
    const char *opcode;       // may be NULL
    const SourcePlace *place; // may be NULL
    RecordedThread by;
    ArrayPart part;
    size_t position; // of an upload's bytes, among the crossings
    uint32_t site;   // of one of the host's, as in HostSide
} LineageNode;

typedef struct {
    uint32_t user, next;
    uint32_t node;         // 0 for a constant, a thread's index or memory that nothing wrote
    uint32_t place, bytes; // if it is memory
    bool is_choice;        // an address, a lane or the condition of a ?:
    bool has_value;
    uint64_t value;
} LineageSource;

// The root is node 0, and each node comes before its sources.
typedef struct {
    LIST(LineageNode) nodes;
    LIST(LineageSource) sources;
    bool is_truncated; // at LINEAGE_MOST_NODES
} Lineage;

enum { LINEAGE_MOST_NODES = 1 << 20 };

// NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot be parenthesised.
#define FOR_EACH_SOURCE(source, lineage, of)                                                       \
    for (const LineageSource *source = &(lineage)->sources.items[(of)->first_source];              \
         source != (lineage)->sources.items; source = &(lineage)->sources.items[source->next])
// NOLINTEND(bugprone-macro-parentheses)

// Of so many values of `bytes` each that were returned from `position` on, within one crossing.
Lineage lineage_of_returned(const Record *record, size_t position, uint32_t bytes, size_t count);
// Of what lies there when the record ends.
Lineage lineage_of_part(const Record *record, ArrayPart part);
void lineage_free(Lineage *lineage);
// The one source that a node passes on unchanged, or NULL.
const LineageSource *lineage_only_source(const Lineage *lineage, const LineageNode *node);
// Whether it is a load or an atomic of bytes that nothing in the record wrote.
bool lineage_reads_unwritten(const Lineage *lineage, const LineageNode *node);
