// What the grader asks of the supervisor, and how it travels over a stream socket. Internal.
#pragma once

#include "base/words.h"
#include "host/sandbox/process.h"

enum { REQUEST_MAX_DESCRIPTORS = 32 };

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
    Words argv, environment, readable;
} SandboxRequest;

// These wait until all has been moved, and never raise SIGPIPE.
bool socket_send(int socket, const void *bytes, size_t length);
bool socket_receive(int socket, void *bytes, size_t length);

// The descriptors travel too, and arrive close-on-exec.
bool request_send(int socket, const SandboxRequest *request);
bool request_receive(int socket, SandboxRequest *request);
void request_free(SandboxRequest *request);
