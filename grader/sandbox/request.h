// What the grader asks of the supervisor, and how it travels over a stream socket. Internal.
#pragma once

#include "sandbox/process.h"
#include "util/list.h"

enum { REQUEST_MAX_DESCRIPTORS = 32 };

// Owns its strings. One NULL follows the last, so that `items` can be given to exec.
typedef LIST(char *) Strings;

typedef struct {
    struct {
        ProcessLimits limits;
        ProcessDescriptor descriptors[REQUEST_MAX_DESCRIPTORS];
        uint32_t descriptor_count;
        int grader_pid;
        bool confined, gpu, compiler;
        SandboxLayers allowed; // those not turned off
        bool must_protect;
    } fixed;
    char *program, *folder, *scratch; // "" for none
    Strings argv, environment, readable;
} Request;

// Takes `string` over.
void strings_add(Strings *strings, char *string);
// Copies a NULL-terminated array, which may itself be NULL.
void strings_add_all(Strings *strings, const char *const *array);
void strings_free(Strings *strings);

// These wait until all has been moved, and never raise SIGPIPE.
bool socket_send(int socket, const void *bytes, size_t length);
bool socket_receive(int socket, void *bytes, size_t length);

// The descriptors travel too, and arrive close-on-exec.
bool request_send(int socket, const Request *request);
bool request_receive(int socket, Request *request);
void request_free(Request *request);
