// The grader's end of the protocol: the process, its socket, its output and the shared memory.
// Once the session is over, nothing here has an effect but link_finish and link_free.
#pragma once

#include "host/runtime/request.h"

typedef struct {
    Process *process; // NULL when detached or finished
    int socket, memory, outputs[2];
    uint8_t *window;

    Reply reply; // the actions that are not sent yet
    size_t window_used;
    int waiting_depth;    // how many flushes wait for their OP_DONE
    bool is_unresponsive; // it was stopped while running its own code
    bool is_dying;        // of a signal, which it is left to do

    uint64_t next_offset, shared_bytes;
} Link;

// Without `start_program` the link is detached. On failure the session is SESSION_BROKEN.
void link_open(Session *session, bool start_program);
bool link_has_message(const Session *session);
// Serves requests until the program is ready for an entry point or the session is over.
void link_serve(Session *session);
// Ends the program, letting it flush its output, and fills in result.process.
void link_finish(Session *session);
void link_free(Session *session);

// Queues an action, for the next flush or reply.
void link_act(Session *session, Action action);
// The same for one that uses `action.size` bytes of the window, at most all of it. Returns them.
// What the program puts there is valid from the next flush to the next use of the window.
uint8_t *link_act_in_window(Session *session, Action action);
// Whether that would work without a flush.
bool link_has_room(const Session *session, size_t size);
// Has the program carry out the queued actions. False if one failed or the session is over.
bool link_flush(Session *session);
void link_reply(Session *session, cudaError_t error, const uint64_t results[4]);

bool link_read(Session *session, uint64_t address, void *bytes, size_t size);
void link_write(Session *session, uint64_t address, const void *bytes, size_t size);

// Whole pages of the memory file, mapped in the grader.
typedef struct {
    uint8_t *bytes;
    uint64_t offset, size;
} SharedPages;

uint64_t page_below(uint64_t address);
uint64_t page_above(uint64_t address);
// Zeroed. `bytes` is NULL if there is no room.
SharedPages link_share(Session *session, uint64_t size);
// The pages that stand for these addresses of the program: the same for all who ask.
SharedPages link_share_mirror(Session *session, uint64_t address, uint64_t size);
// Unmaps them, and gives the bytes in [from, to) back to the system.
void link_unshare(Session *session, SharedPages *pages, uint64_t from, uint64_t to);
