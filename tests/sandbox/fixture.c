#include "fixture.h"

#include "base/files.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/stat.h>

const char *subject_path(void) {
    static const char *path;
    if (!path) {
        Text bytes = {0};
        cr_assert(file_read(SUBJECT_PROGRAM, 1 << 26, &bytes));
        path = scratch_write_bytes("subject", bytes.data, bytes.length);
        cr_assert(chmod(path, 0755) == 0 && chmod(scratch_folder(), 0755) == 0);
        text_free(&bytes);
    }
    return path;
}

const char *make_folder(const char *name, int mode) {
    const char *path = scratch_path(name);
    cr_assert(folder_create(path) && chmod(path, mode) == 0 && chmod(scratch_folder(), 0755) == 0);
    return path;
}

ProcessResult run_subject(const char *action, const char *argument, ProcessLimits limits,
                          const Confinement *confinement) {
    ProcessSpec spec = {.argv = WORDS(subject_path(), action, argument),
                        .folder = confinement ? NULL : scratch_folder(),
                        .limits = limits,
                        .confinement = confinement};
    return process_run(&spec, NULL, NULL);
}

int listen_on_loopback(int type, const char **port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    cr_assert(bind(server, (struct sockaddr *)&address, size) == 0);
    cr_assert(type == SOCK_DGRAM || listen(server, 8) == 0);
    cr_assert(getsockname(server, (struct sockaddr *)&address, &size) == 0);
    *port = xformat("%d", ntohs(address.sin_port));
    return server;
}

bool becomes_readable(int fd) {
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 30000) == 1;
}
