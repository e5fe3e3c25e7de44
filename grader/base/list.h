// A growable array of any type. A zeroed list is empty.
//
//     typedef LIST(int) IntList;
//     IntList numbers = {0};
//     LIST_PUSH(&numbers, 7);
//     LIST_FOR_EACH (number, &numbers) printf("%d\n", *number);
//     LIST_FREE(&numbers);
#pragma once

#include "base/alloc.h"

#include <stdlib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): types and declared names cannot be parenthesised.
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define LIST_FOR_EACH(item, list)                                                                  \
    for (__typeof__((list)->items + 0) item = (list)->items;                                       \
         item && item < (list)->items + (list)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

#define LIST_PUSH(list, ...)                                                                       \
    do {                                                                                           \
        if ((list)->count == (list)->capacity || !(list)->items) {                                 \
            (list)->capacity = (list)->capacity ? 2 * (list)->capacity : 8;                        \
            (list)->items = xrealloc((list)->items, (list)->capacity * sizeof *(list)->items);     \
        }                                                                                          \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

#define LIST_LAST(list) (&(list)->items[(list)->count - 1])

#define LIST_FREE(list)                                                                            \
    do {                                                                                           \
        free((list)->items);                                                                       \
        (list)->items = NULL;                                                                      \
        (list)->count = (list)->capacity = 0;                                                      \
    } while (0)
