// CUDA arrays, and texture and surface objects.
#pragma once

#include "host/runtime/memory.h"

#include <texture_types.h>

// Stored row after row, without padding.
typedef struct {
    ArrayShape shape;
    Allocation *allocation;
    uint64_t element_bytes, row_bytes, rows;
} Array;

typedef struct {
    struct cudaResourceDesc resource;
    struct cudaTextureDesc texture;
} TextureDescription;

const Array *array_find(const Session *session, uint64_t handle);

cudaError_t serve_array_create(Request *request);
cudaError_t serve_array_info(Request *request);
cudaError_t serve_array_free(Request *request);
cudaError_t serve_texture_create(Request *request);
cudaError_t serve_texture_info(Request *request);
cudaError_t serve_texture_destroy(Request *request);
