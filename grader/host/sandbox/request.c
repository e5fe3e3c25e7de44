#include "host/sandbox/request.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    size_t arguments, variables, readable, string_bytes;
} Counts;

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(REQUEST_MAX_DESCRIPTORS * sizeof(int))];
} Rights;

bool socket_send(int socket, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t moved = send(socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (moved < 0 && errno != EINTR)
            return false;
        done += moved > 0 ? moved : 0;
    }
    return true;
}

bool socket_receive(int socket, void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t moved = recv(socket, (char *)bytes + done, length - done, 0);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += moved > 0 ? moved : 0;
    }
    return true;
}

static bool send_descriptors(int socket, const ProcessDescriptor *descriptors, size_t count) {
    if (count == 0)
        return true;
    Rights rights;
    memset(&rights, 0, sizeof rights);
    rights.header.cmsg_len = CMSG_LEN(count * sizeof(int));
    rights.header.cmsg_level = SOL_SOCKET;
    rights.header.cmsg_type = SCM_RIGHTS;
    for (size_t i = 0; i < count; i++)
        memcpy(rights.space + CMSG_LEN(i * sizeof(int)), &descriptors[i].fd, sizeof(int));
    char byte = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_SPACE(count * sizeof(int))};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == 1;
}

static bool receive_descriptors(int socket, ProcessDescriptor *descriptors, size_t count) {
    if (count == 0)
        return true;
    Rights rights;
    memset(&rights, 0, sizeof rights);
    char byte;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != 1 ||
        rights.header.cmsg_len != CMSG_LEN(count * sizeof(int)))
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(&descriptors[i].fd, rights.space + CMSG_LEN(i * sizeof(int)), sizeof(int));
    return true;
}

static void pack(Text *packed, const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++)
        text_append_bytes(packed, strings[i], strlen(strings[i]) + 1);
}

static char *unpack(const char **cursor) {
    char *string = xstrdup(*cursor);
    *cursor += strlen(string) + 1;
    return string;
}

static void unpack_list(const char **cursor, size_t count, Words *strings) {
    for (size_t i = 0; i < count; i++, *cursor += strlen(*cursor) + 1)
        words_add(strings, *cursor);
}

bool request_send(int socket, const SandboxRequest *request) {
    Text packed = {0};
    pack(&packed, (const char *[]){request->program, request->folder, request->scratch}, 3);
    pack(&packed, request->argv.items, request->argv.count);
    pack(&packed, request->environment.items, request->environment.count);
    pack(&packed, request->readable.items, request->readable.count);
    Counts counts = {request->argv.count, request->environment.count, request->readable.count,
                     packed.length};
    bool sent =
        socket_send(socket, &request->fixed, sizeof request->fixed) &&
        socket_send(socket, &counts, sizeof counts) &&
        socket_send(socket, packed.data, packed.length) &&
        send_descriptors(socket, request->fixed.descriptors, request->fixed.descriptor_count);
    text_free(&packed);
    return sent;
}

bool request_receive(int socket, SandboxRequest *request) {
    *request = (SandboxRequest){0};
    Counts counts;
    if (!socket_receive(socket, &request->fixed, sizeof request->fixed) ||
        !socket_receive(socket, &counts, sizeof counts))
        return false;
    char *packed = xmalloc(counts.string_bytes);
    bool received = socket_receive(socket, packed, counts.string_bytes);
    if (received) {
        const char *cursor = packed;
        request->program = unpack(&cursor);
        request->folder = unpack(&cursor);
        request->scratch = unpack(&cursor);
        unpack_list(&cursor, counts.arguments, &request->argv);
        unpack_list(&cursor, counts.variables, &request->environment);
        unpack_list(&cursor, counts.readable, &request->readable);
    }
    free(packed);
    return received &&
           receive_descriptors(socket, request->fixed.descriptors, request->fixed.descriptor_count);
}

void request_free(SandboxRequest *request) {
    free(request->program);
    free(request->folder);
    free(request->scratch);
    words_free(&request->argv);
    words_free(&request->environment);
    words_free(&request->readable);
}
