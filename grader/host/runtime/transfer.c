#include "host/runtime/copies.h"

#include "host/runtime/host_unset.h"
#include "host/runtime/state.h"

#include <inttypes.h>
#include <string.h>

// Shorter runs of never-written bytes are taken for a struct's padding.
#define MAX_PADDING_BYTES 15

// Where the program is putting bytes that are on their way to a buffer.
typedef struct {
    const uint8_t *staged;
    uint64_t to, size;
} Upload;

typedef struct {
    const Request *request;
    const CopyEnd *to, *from;
    Upload uploads[MAX_ACTIONS];
    size_t upload_count;

    // The first unset bytes of each sort on their way to the host; `size` is 0 if there are none.
    SimUnsetRun never_written, stored;
    uint64_t unset_bytes;
} Transfer;

static bool is_contiguous(const CopyEnd *region, Extent extent) {
    return region->span == extent.width * extent.height * extent.depth;
}

// Where the grader has the byte at this address of the region; NULL if it does not.
static uint8_t *bytes_at(const CopyEnd *region, uint64_t address) {
    if (region->buffer)
        return region->buffer->bytes + (address - region->buffer->address);
    return region->argument ? region->argument->bytes + (address - region->argument->address)
                            : NULL;
}

static uint64_t row_address(const CopyEnd *region, Extent extent, uint64_t row) {
    return region->address + row / extent.height * region->slice +
           row % extent.height * region->pitch;
}

static HostSide host_side(const Transfer *transfer, const CopyEnd *region, uint64_t address) {
    const HostArray *array = region->argument;
    return (HostSide){.site = transfer->request->site,
                      .argument = argument_index(transfer->request->session, region),
                      .offset = array ? address - array->address : 0,
                      .is_copy = true};
}

// ---- Unset bytes that reach the host ----

static void note_unset(Transfer *transfer, const SimUnsetRun *run) {
    SimUnsetRun *first = run->cause ? &transfer->stored : &transfer->never_written;
    bool is_padding = !run->cause && !transfer->request->session->config.is_lab &&
                      run->size <= MAX_PADDING_BYTES && run->size < transfer->from->span;
    transfer->unset_bytes += run->size;
    if (!first->size && !is_padding)
        *first = *run;
}

static Finding explain_never_written(const Transfer *transfer, Severity severity) {
    Session *session = transfer->request->session;
    const SimBuffer *buffer = transfer->from->buffer;
    return about_buffer(
        session, buffer,
        (Finding){
            .id = FINDING_UNINITIALIZED_READ,
            .severity = severity,
            .place = session_place(session, transfer->request->site),
            .message = say(
                session,
                "This copy takes bytes of %s that nothing has written, from byte %" PRIu64 " on.",
                say_buffer(session, buffer), transfer->never_written.offset),
            .help =
                buffer->rows.pitch > buffer->rows.width
                    ? "Check that the kernel and this copy both step from row to row by the pitch "
                      "that the allocation gave, and that the kernel's threads cover every row."
                    : "Fresh device memory is not cleared. Check that this is the buffer that "
                      "the kernel writes, and that its threads cover all of it."});
}

// A lab knows which bytes are results, and so reports these only if one turns out unset.
static void keep_unset_for_lab(const Transfer *transfer) {
    Session *session = transfer->request->session;
    if (transfer->never_written.size) {
        Finding finding = explain_never_written(transfer, SEVERITY_ERROR);
        findings_add(&session->result.never_written, &finding);
    }
    if (transfer->stored.use != SIM_UNSET_IDLE)
        host_unset_keep_cause(session, *transfer->stored.cause);
}

static void report_unset(const Transfer *transfer, uint64_t all_bytes) {
    Session *session = transfer->request->session;
    SimUnsetUse use = transfer->stored.use;
    if (session->config.is_lab) {
        keep_unset_for_lab(transfer);
        return;
    }
    if (transfer->never_written.size && use != SIM_UNSET_PADDING)
        report(session, 0, explain_never_written(transfer, SEVERITY_ADVICE));
    if (use < SIM_UNSET_MOVED)
        return;
    Finding cause = *transfer->stored.cause;
    if (use == SIM_UNSET_MOVED && transfer->unset_bytes < all_bytes) {
        cause.severity = SEVERITY_ADVICE;
        cause.message = say(session,
                            "%s The value is only moved and copied to the host, which is "
                            "harmless if the host never looks at it.",
                            cause.message);
    }
    report(session, transfer->request->site, cause);
}

// `to` is where the bytes for the program's address `target` go.
static void download(Transfer *transfer, uint8_t *to, uint64_t target, uint64_t from,
                     uint64_t size) {
    Session *session = transfer->request->session;
    memmove(to, bytes_at(transfer->from, from), size);
    if (!region_is_device_only(transfer->from) || session->config.unchecked)
        return;
    const SimBuffer *buffer = transfer->from->buffer;
    uint64_t start = from - buffer->address, end = start + size;
    SimUnsetRun run;
    for (uint64_t at = start; at < end && sim_find_unset(buffer, at, end - at, &run);
         at = run.offset + run.size) {
        spending_add(session, WORK_COPYING, 4);
        note_unset(transfer, &run);
        if (session->config.is_lab && !(run.cause && run.cause->cause == CAUSE_UNSET_ON_HOST))
            host_unset_fill(session, to + (run.offset - start), run.offset, run.size);
    }
    if (session_record(session) && !lending_is_input(session, buffer, start, size))
        record_download(session_record(session), transfer->from->buffer, start, size, to,
                        host_side(transfer, transfer->to, target));
}

// ---- Moving bytes ----

// What reaches managed or pinned memory is recorded when a kernel uses it.
static void record_arrival(const Transfer *transfer, uint64_t to, uint64_t from, uint64_t size) {
    Record *record = session_record(transfer->request->session);
    SimBuffer *target = transfer->to->buffer, *source = transfer->from->buffer;
    if (!record || !region_is_device_only(transfer->to))
        return;
    if (region_is_device_only(transfer->from))
        record_copy(record, target, to - target->address, source, from - source->address, size,
                    transfer->request->site);
    else
        record_upload(record, target, to - target->address, size,
                      host_side(transfer, transfer->from, from));
}

static void store(const Transfer *transfer, uint64_t to, uint64_t from, const uint8_t *bytes,
                  uint64_t size) {
    SimBuffer *buffer = transfer->to->buffer;
    memmove(bytes_at(transfer->to, to), bytes, size);
    if (buffer)
        sim_mark_set(buffer, to - buffer->address, size);
    if (region_is_device_only(transfer->to) && !transfer->from->argument)
        host_unset_check_upload(transfer->request, buffer, to - buffer->address, size);
    record_arrival(transfer, to, from, size);
}

static void finish_uploads(Transfer *transfer) {
    if (link_flush(transfer->request->session))
        for (size_t i = 0; i < transfer->upload_count; i++)
            store(transfer, transfer->uploads[i].to, 0, transfer->uploads[i].staged,
                  transfer->uploads[i].size);
    transfer->upload_count = 0;
}

// At most a window's worth.
static void move_through_window(Transfer *transfer, uint64_t to, uint64_t from, uint64_t size) {
    Session *session = transfer->request->session;
    if (bytes_at(transfer->from, from)) {
        Action action = {.kind = ACTION_WRITE, .address = to, .size = size};
        download(transfer, link_act_in_window(session, action), to, from, size);
        return;
    }
    if (!link_has_room(session, size))
        finish_uploads(transfer);
    Action action = {.kind = ACTION_READ, .address = from, .size = size};
    transfer->uploads[transfer->upload_count++] =
        (Upload){link_act_in_window(session, action), to, size};
}

static void move_row(Transfer *transfer, uint64_t to, uint64_t from, uint64_t size) {
    Session *session = transfer->request->session;
    uint8_t *to_bytes = bytes_at(transfer->to, to), *from_bytes = bytes_at(transfer->from, from);
    if (region_is_device_only(transfer->to) && region_is_device_only(transfer->from)) {
        SimBuffer *target = transfer->to->buffer, *source = transfer->from->buffer;
        sim_copy(target, to - target->address, source, from - source->address, size);
        record_arrival(transfer, to, from, size);
    } else if (region_is_device_only(transfer->to) && from_bytes) {
        store(transfer, to, from, from_bytes, size);
    } else if (to_bytes && from_bytes) {
        download(transfer, to_bytes, to, from, size);
    } else if (!to_bytes && !from_bytes) {
        link_act(session, (Action){ACTION_MOVE, 0, to, size, from});
    } else {
        for (uint64_t done = 0; done < size && !session->is_over; done += WINDOW_BYTES)
            move_through_window(transfer, to + done, from + done,
                                smaller_of(size - done, WINDOW_BYTES));
    }
}

void transfer_copy(const Request *request, const CopyEnd *to, const CopyEnd *from, Extent extent) {
    Transfer transfer = {.request = request, .to = to, .from = from};
    if (is_contiguous(to, extent) && is_contiguous(from, extent))
        extent = (Extent){to->span, 1, 1};
    uint64_t rows = extent.height * extent.depth;
    bool came_with_request = rows == 1 && !request->is_replayed && to->buffer &&
                             !bytes_at(from, from->address) &&
                             request->payload_size - sizeof(CopyRequest) == extent.width;
    if (came_with_request) {
        store(&transfer, to->address, 0, request->payload + sizeof(CopyRequest), extent.width);
        return;
    }
    for (uint64_t row = 0; row < rows && !request->session->is_over; row++)
        move_row(&transfer, row_address(to, extent, row), row_address(from, extent, row),
                 extent.width);
    // A graph's next node may use what this one has written.
    if (transfer.upload_count || (request->is_replayed && !bytes_at(to, to->address)))
        finish_uploads(&transfer);
    report_unset(&transfer, rows * extent.width);
}

void transfer_fill(const Request *request, const CopyEnd *to, Extent extent, uint32_t value,
                   uint32_t value_bytes) {
    if (is_contiguous(to, extent))
        extent = (Extent){to->span, 1, 1};
    for (uint64_t row = 0; row < extent.height * extent.depth; row++) {
        uint64_t address = row_address(to, extent, row);
        uint8_t *bytes = bytes_at(to, address);
        if (value_bytes == 1)
            memset(bytes, (int)(value & 0xff), extent.width);
        else
            for (uint64_t i = 0; i < extent.width; i++)
                bytes[i] = (uint8_t)(value >> i % value_bytes * 8);
        sim_mark_set(to->buffer, address - to->buffer->address, extent.width);
        if (session_record(request->session) && region_is_device_only(to))
            record_fill(session_record(request->session), to->buffer, address - to->buffer->address,
                        extent.width, request->site);
    }
}

SimTouch transfer_touch(const CopyEnd *region, Extent extent) {
    uint64_t start = region->address - region->buffer->address;
    SimTouch touch = {.start = start, .end = start + region->span};
    if (is_contiguous(region, extent))
        return touch;
    for (uint64_t row = 0; row < extent.height * extent.depth; row++) {
        uint64_t offset = row_address(region, extent, row) - region->buffer->address;
        touch_add(&touch, offset, offset + extent.width);
    }
    return touch;
}
