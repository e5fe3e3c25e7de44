// The handles that a program holds. None is ever reused, so a stale one is always recognised.
#pragma once

#include "host/runtime/session.h"

typedef enum {
    OBJECT_MODULE,
    OBJECT_STREAM,
    OBJECT_EVENT,
    OBJECT_GRAPH,
    OBJECT_ARRAY,
    OBJECT_TEXTURE
} ObjectKind;

typedef struct {
    ObjectKind kind;
    void *value; // NULL once destroyed
    void (*destroy)(Session *session, void *value);
} Object;

typedef LIST(Object) Objects;

uint64_t object_add(Session *session, Object object);
// NULL unless the handle is a live object of this kind.
void *object_find(const Session *session, ObjectKind kind, uint64_t handle);
bool object_destroy(Session *session, ObjectKind kind, uint64_t handle);
void objects_destroy_all(Session *session, bool with_modules);
