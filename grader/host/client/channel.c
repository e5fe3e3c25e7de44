#include "host/client/channel.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// Global, because CUDA's API has no context argument.
static Channel channel = {.socket = -1};
// Recursive: a host function, which runs inside an exchange, may fault and start another.
static pthread_mutex_t channel_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

bool cudalab_is_connected(void) {
    return channel.socket >= 0;
}

uint32_t cudalab_thread_number(void) {
    static atomic_uint thread_count;
    static _Thread_local uint32_t number;
    if (!number)
        number = ++thread_count;
    return number;
}

void flush_output(void) {
    FILE *streams[] = {stdout, stderr};
    for (size_t i = 0; i < 2; i++) {
        if (ftrylockfile(streams[i]) == 0) {
            fflush_unlocked(streams[i]);
            funlockfile(streams[i]);
        }
    }
}

static _Noreturn void give_up(const char *why) {
    flush_output();
    dprintf(STDERR_FILENO, "cudalab: %s\n", why);
    _exit(2);
}

extern char __libc_single_threaded __attribute__((weak)); // since glibc 2.32

static const Stack no_stack;

static void send_message(const Message *message, const Stack *stack) {
    RequestHeader header = {.operation = message->operation,
                            .frame_count = stack->count,
                            .thread = cudalab_thread_number(),
                            .node = message->node,
                            .stream = message->stream,
                            .load_bias = stack->load_bias,
                            .stack_bottom = stack->bottom,
                            .has_other_threads =
                                &__libc_single_threaded && !__libc_single_threaded};
    memcpy(header.arguments, message->arguments, sizeof header.arguments);
    if (message->name)
        memcpy(header.name, message->name, strnlen(message->name, sizeof header.name - 1));
    struct iovec parts[] = {{&header, sizeof header},
                            {(void *)stack->frames, stack->count * sizeof(uint64_t)},
                            {(void *)stack->tops, stack->count * sizeof(uint64_t)},
                            {(void *)message->payload[0].bytes, message->payload[0].size},
                            {(void *)message->payload[1].bytes, message->payload[1].size}};
    while (syscall(SYS_writev, channel.socket, parts, 5) < 0) { // the runtime wraps writev
        if (errno == EFAULT && parts[4].iov_len)
            parts[4].iov_len = 0;
        else if (errno != EINTR)
            give_up("the program has lost its connection to the grader");
    }
}

static void receive_reply(Reply *reply) {
    double eager_until = channel.is_eager ? clock_seconds() + EAGER_SECONDS : 0;
    for (;;) {
        bool is_eager = channel.is_eager && clock_seconds() < eager_until;
        ssize_t size = recv(channel.socket, reply, sizeof *reply, is_eager ? MSG_DONTWAIT : 0);
        if (size > 0)
            break;
        if (size == 0 || (errno != EINTR && errno != EAGAIN))
            give_up("the program has lost its connection to the grader");
        sched_yield();
    }
    channel.is_eager = reply->is_eager;
}

void channel_post(const Message *message) {
    Stack stack;
    backtrace_capture(&stack);
    send_message(message, &stack);
}

int cudalab_exchange(Message *message) {
    int saved_errno = errno;
    Stack stack;
    if (!message->without_backtrace)
        backtrace_capture(&stack);
    Reply reply;
    pthread_mutex_lock(&channel_lock);
    send_message(message, message->without_backtrace ? &no_stack : &stack);
    for (;;) {
        receive_reply(&reply);
        bool succeeded = actions_run(&channel, reply.actions, reply.action_count);
        if (reply.is_final)
            break;
        send_message(&(Message){.operation = OP_DONE, .arguments = {succeeded}}, &no_stack);
    }
    pthread_mutex_unlock(&channel_lock);
    memcpy(message->results, reply.results, sizeof reply.results);
    errno = saved_errno;
    return reply.error;
}

void cudalab_send_record(const void *bytes, size_t size, bool with_backtrace) {
    if (cudalab_is_connected())
        cudalab_exchange(&(Message){.operation = OP_RECORD,
                                    .payload = {{bytes, size}},
                                    .without_backtrace = !with_backtrace});
}

void cudalab_unsupported(const char *name) {
    if (cudalab_is_connected())
        cudalab_exchange(
            &(Message){.operation = OP_UNSUPPORTED, .payload = {{name, strnlen(name, 200)}}});
    give_up("the program called a function that the simulator lacks");
}

// As on a GPU, a forked child cannot use its parent's device.
static void disconnect(void) {
    close(channel.socket);
    channel.socket = -1;
}

// Out of the way of the program's own descriptors, and closed for the programs that it starts.
static int take_descriptor(int fd) {
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, 50);
    if (moved < 0)
        give_up("the program was started without its connection to the grader");
    close(fd);
    return moved;
}

__attribute__((constructor)) static void connect_to_grader(int argc, char **argv) {
    const char *version = getenv(CHANNEL_VARIABLE);
    if (!version)
        return;
    if (strtol(version, NULL, 10) != PROTOCOL_VERSION)
        give_up("the program was built by another version of cudalab; build it again");
    unsetenv(CHANNEL_VARIABLE);
    char *name = getenv(PROGRAM_NAME_VARIABLE);
    if (name && argc > 0)
        argv[0] = name;
    unsetenv(PROGRAM_NAME_VARIABLE);
    const char *word = getenv(UNSET_WORD_VARIABLE);
    unset_choose_word(word ? (uint32_t)strtoul(word, NULL, 10) : 0);
    unsetenv(UNSET_WORD_VARIABLE);

    channel.socket = take_descriptor(CHANNEL_SOCKET_FD);
    channel.memory = take_descriptor(CHANNEL_MEMORY_FD);
    channel.window =
        mmap(NULL, WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, channel.memory, 0);
    if (channel.window == MAP_FAILED)
        give_up("the program cannot map the memory that it shares with the grader");
    pthread_atfork(NULL, NULL, disconnect);
    backtrace_prepare();
    faults_install();
}
