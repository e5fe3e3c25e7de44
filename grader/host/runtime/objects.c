#include "host/runtime/objects.h"

#include "host/runtime/state.h"

// No address that a program could mistake for one.
#define FIRST_HANDLE 0x7c00000000000000ull

uint64_t object_add(Session *session, Object object) {
    LIST_PUSH(&session->objects, object);
    return FIRST_HANDLE + (session->objects.count - 1) * HANDLE_SPACING;
}

static Object *find(const Session *session, ObjectKind kind, uint64_t handle) {
    uint64_t index = (handle - FIRST_HANDLE) / HANDLE_SPACING;
    if (handle % HANDLE_SPACING || index >= session->objects.count)
        return NULL;
    Object *object = &session->objects.items[index];
    return object->kind == kind && object->value ? object : NULL;
}

void *object_find(const Session *session, ObjectKind kind, uint64_t handle) {
    const Object *object = find(session, kind, handle);
    return object ? object->value : NULL;
}

static void destroy(Session *session, Object *object) {
    void *value = object->value;
    object->value = NULL;
    object->destroy(session, value);
}

bool object_destroy(Session *session, ObjectKind kind, uint64_t handle) {
    Object *object = find(session, kind, handle);
    if (object)
        destroy(session, object);
    return object;
}

void objects_destroy_all(Session *session, bool with_modules) {
    LIST_FOR_EACH (object, &session->objects)
        if (object->value && (with_modules || object->kind != OBJECT_MODULE))
            destroy(session, object);
}
