// Hash maps to 64-bit values, by number or by name. A zeroed Map is empty; use one kind of key
// in each.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value;
    const char *name; // NULL in an empty entry
} MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

// The value's address, valid until the next insertion. The find functions give NULL for a missing
// key; the slot functions add it with the value 0. Names are borrowed, not copied.
uint64_t *map_find(const Map *map, uint64_t key);
uint64_t *map_slot(Map *map, uint64_t key);
uint64_t *map_find_name(const Map *map, const char *name);
uint64_t *map_slot_name(Map *map, const char *name);
// Makes room for so many keys at once.
void map_reserve(Map *map, size_t count);
void map_free(Map *map);
