#include "base/map.h"

#include "base/text.h"

#include <stdlib.h>

static const char no_name[] = "";

static uint64_t hash_name(const char *name) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3;
    return hash;
}

static MapEntry *probe(const Map *map, uint64_t key, const char *name) {
    for (size_t at = (key * 0x9e3779b97f4a7c15) >> 32;; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->name || (entry->key == key && (name == no_name || equal(entry->name, name))))
            return entry;
    }
}

void map_reserve(Map *map, size_t count) {
    Map old = *map;
    if (2 * count < old.capacity)
        return;
    for (map->capacity = 16; map->capacity <= 2 * count;)
        map->capacity *= 2;
    map->entries = xcalloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].name)
            *probe(map, old.entries[i].key, old.entries[i].name) = old.entries[i];
    free(old.entries);
}

static uint64_t *find(const Map *map, uint64_t key, const char *name) {
    MapEntry *entry = map->count ? probe(map, key, name) : NULL;
    return entry && entry->name ? &entry->value : NULL;
}

static uint64_t *slot(Map *map, uint64_t key, const char *name) {
    if (2 * map->count >= map->capacity)
        map_reserve(map, map->count);
    MapEntry *entry = probe(map, key, name);
    if (!entry->name) {
        *entry = (MapEntry){.key = key, .name = name};
        map->count++;
    }
    return &entry->value;
}

uint64_t *map_find(const Map *map, uint64_t key) {
    return find(map, key, no_name);
}

uint64_t *map_slot(Map *map, uint64_t key) {
    return slot(map, key, no_name);
}

uint64_t *map_find_name(const Map *map, const char *name) {
    return find(map, hash_name(name), name);
}

uint64_t *map_slot_name(Map *map, const char *name) {
    return slot(map, hash_name(name), name);
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
