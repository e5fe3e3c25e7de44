#include "device/checks/access_log.h"

#include "device/memory/pages.h"

#include <string.h>

enum { RECORDS_PER_REFILL = 256 };

void log_forget(AccessLog *log) {
    log->first += log->count;
    log->count = 0;
    if (log->first == 0 || log->first >= (1 << RECORD_NUMBER_BITS) - MAX_LOG_RECORDS) {
        log->first = 1; // so that a zeroed stamp is a stale one
        log->generation++;
    }
}

void log_restart(AccessLog *log, LogCursor *cursor) {
    if (cursor->next == log->first && log->count) // nothing was recorded
        return;
    log_forget(log);
    log->count = log->capacity ? RECORDS_PER_REFILL : 0;
    *cursor = (LogCursor){log->first, log->first + log->count};
}

static void grow(AccessLog *log, uint32_t capacity, void *(*allocate)(size_t)) {
    LogEntry *records = allocate(capacity * sizeof(LogEntry));
    if (log->records)
        memcpy(records, log->records,
               (log->count < log->capacity ? log->count : log->capacity) * sizeof(LogEntry));
    log_free(log);
    log->records = records;
    log->capacity = capacity;
}

// The threads come to each page together, and every one of them would clear a huge one.
void log_reserve(AccessLog *log) {
    if (log->capacity < log->limit)
        grow(log, log->limit, pages_alloc_sparse);
}

bool log_refill(AccessLog *log, LogCursor *cursor) {
    uint32_t end = __atomic_add_fetch(&log->count, RECORDS_PER_REFILL, __ATOMIC_RELAXED);
    if (end > log->limit)
        return false;
    if (end > log->capacity)
        grow(log, 8 * end < log->limit ? 8 * end : log->limit, pages_alloc);
    *cursor = (LogCursor){log->first + end - RECORDS_PER_REFILL, log->first + end};
    return true;
}

void log_free(AccessLog *log) {
    pages_free(log->records, log->capacity * sizeof(LogEntry));
}
