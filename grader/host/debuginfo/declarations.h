// How a program declares its arrays and its kernels' parameters, which PTX does not say.
// A size of 0 is "not known".
#pragma once

#include "host/debuginfo/symbols.h"

// The size of the elements that the call with this backtrace allocates. `name`, which may be NULL,
// and `place` are from symbols_buffer_name.
uint32_t declared_buffer_element(Symbols *symbols, const uint64_t *frames, size_t count,
                                 const char *name, SourcePlace place);
// The same for a __device__, __constant__ or __managed__ variable of so many bytes.
uint32_t declared_variable_element(Symbols *symbols, const char *name, uint64_t bytes);
// And for a __shared__ array of so many bytes, or of 0 if it is extern.
uint32_t declared_shared_element(Symbols *symbols, const char *name, uint64_t bytes,
                                 SourcePlace used_at);

typedef struct {
    const char *name;
    uint32_t element_bytes;
    bool is_pointer, is_restricted;
} DeclaredParameter;

// Zeroed if the kernel is not found. `place` finds those whose mangled name is another on the
// host.
DeclaredParameter declared_parameter(Symbols *symbols, const char *mangled_name, const char *name,
                                     SourcePlace place, uint32_t index);
