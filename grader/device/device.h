// The state behind sim.h's handles that outlives a launch.
#pragma once

#include "base/map.h"
#include "base/sha256.h"
#include "device/checks/access_log.h"
#include "device/memory/region.h"
#include "device/ptx/ptx.h"
#include "device/sim.h"

// Generic addresses of what is not in a buffer. Each window is 2^40 bytes.
enum { WINDOW_SHIFT = 40 };
#define PARAMETER_WINDOW SIM_ADDRESS_END
#define FUNCTION_WINDOW 0x510000000000ull
#define LOCAL_WINDOW 0x520000000000ull
#define SHARED_WINDOW 0x530000000000ull
#define WINDOWS_END 0x540000000000ull // Linux loads programs above this
#define CONSTANT_WINDOW 1             // only a name: constant memory is in buffers

enum { NULL_PAGE_BYTES = 1 << 20 };

static inline bool is_host_address(uint64_t address) {
    return address >= NULL_PAGE_BYTES && address < 1ull << 48 &&
           (address < SIM_ADDRESS_START || address >= WINDOWS_END);
}

static inline bool is_shared_address(uint64_t address) {
    return address >> WINDOW_SHIFT == SHARED_WINDOW >> WINDOW_SHIFT;
}

// A buffer starts a granule of the address range, and no two share one.
enum { GRANULE_SHIFT = 28, GRANULE_BITS = 17, GRANULES = 1 << GRANULE_BITS };

// The bytes that a running launch has read, or written. The bounds are rounded outwards.
typedef struct {
    uint8_t *bits;
    uint64_t start, end;
    uint64_t site; // the first that took part
} Touch;

// What the running launch has done in a buffer with rows. See checks/pitch.h.
typedef struct {
    uint64_t block, offset; // of the first use of padding
    uint32_t site, thread, bytes;
    bool has_last_row;
} PaddingUse;

// See memory/undo.h.
typedef struct {
    uint8_t *bytes; // kept from launch to launch
    uint8_t *set_bits, *pieces;
} Backup;

typedef struct Buffer {
    SimBuffer public;
    Region region;
    uint64_t number; // in order of allocation
    bool owns_bytes;
    bool was_written;        // false while the bytes are the zeros they began as
    bool has_served_library; // a kernel of Thrust or CUB may have written it
    Findings cause;          // at most one: why the tainted bytes are unset
    SimUnsetUse use;         // of those
    Touch touches[SIM_TOUCH_KINDS];
    bool is_sampled; // they are only those of block 0
    PaddingUse padding;
    Backup backup;
    uint8_t claim;                  // see execute/deferred.c
    uint64_t kept_bytes;            // see memory_count_kept_bytes
    size_t active_index;            // unless it is dormant
    struct Buffer *previous, *next; // among the live ones
} Buffer;

typedef struct {
    uint64_t address; // 0 once freed
    TextureFormat format;
} Texture;

struct SimKernel {
    SimModule *module;
    const PtxFunction *function;
    SimKernelInfo info;
    struct Program *program;
    size_t modules_when_decoded;
    bool has_notes;                 // its program is decoded for a follower; see follow/notes.h
    uint64_t instructions_per_warp; // in its last launch; 0 before the first
    bool resists_threads; // a launch of it had to start again on one, as the next likely would
};

struct SimModule {
    SimDevice *device;
    Arena arena;
    const PtxModule *ptx;
    Buffer **buffers;         // by variable; NULL for shared and extern ones
    SimKernel *kernels;       // by function
    Map variables, functions; // name -> index
    Map frames;               // see sim_module_set_frame
    uint32_t first_function;  // functions are numbered across the device
    bool has_unresolved_address;
    Digest digest;                            // of its text, if that has debug information
    const struct DeviceDebugInfo *debug_info; // NULL until it is asked for
};

struct SimDevice {
    SimConfig config;
    const struct Variant *variant;
    Arena arena;

    Buffer **granules;
    uint32_t placements; // how many places have been tried
    uint32_t live_buffers;
    Buffer *first, *last;
    LIST(Buffer *) foreign; // from sim_alloc_at
    LIST(Buffer *) active;  // see memory/active.h
    uint64_t buffers_made;
    uint64_t buffers_served_library; // all with a lower number have
    uint64_t live_bytes, kept_bytes; // of all live buffers together
    uint64_t memory_in_use, heap_in_use, heap_limit;
    LIST(Texture) textures; // a handle is 1 + the index

    LIST(SimModule *) modules;
    uint32_t function_count;

    AccessLog log;
    struct Shape **shape_caches; // one for each host thread
    struct Crew *crew;           // NULL until a launch needs it
    Buffer *grid_workspace;      // for cooperative launches
    uint64_t cycles;             // %clock at the end of the last launch
};

// A name that a module uses, wherever it is defined.
typedef struct {
    SimModule *module; // NULL if nowhere
    const PtxFunction *function;
    const PtxVariable *variable;
    uint64_t address; // of a function or a buffer
} Symbol;

Symbol module_resolve(SimModule *module, const char *name);
void module_free(SimModule *module);
void memory_free_all(SimDevice *device);
// A buffer's stamps and backup outlast a launch for their pages, which are slow to get again. This
// brings the count of them up to date.
void memory_count_kept_bytes(SimDevice *device, Buffer *buffer);
void memory_drop_kept_bytes(SimDevice *device, Buffer *buffer);
// NULL unless the texture and its buffer are both live.
const Texture *memory_texture(const SimDevice *device, uint64_t handle);

ALWAYS_INLINE Buffer *memory_granule_owner(const SimDevice *device, uint64_t address) {
    uint64_t granule = (address - SIM_ADDRESS_START) >> GRANULE_SHIFT;
    return granule < GRANULES ? device->granules[granule] : NULL;
}
