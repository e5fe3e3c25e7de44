#include "tools/student/keyboard.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum { CONTROL_D = 4 };

// A signal handler has no context.
static int signal_pipe[2];
static struct termios usual_mode;
static bool has_terminal;

// From the background, changing the mode would stop us.
static bool is_in_foreground(void) {
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static void take_single_keys(void) {
    struct termios mode = usual_mode;
    mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    mode.c_cc[VMIN] = 1, mode.c_cc[VTIME] = 0;
    if (has_terminal && is_in_foreground())
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

static void pass_on(int signal) {
    int cause = errno;
    char key = signal == SIGWINCH || signal == SIGCONT ? KEY_REDRAW : KEY_QUIT;
    ssize_t ignored = write(signal_pipe[1], &key, 1);
    (void)ignored;
    errno = cause;
}

Keyboard keyboard_open(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGWINCH, SIGCONT};
    if (pipe2(signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        die("cannot make a pipe: %s", strerror(errno));
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = pass_on, .sa_flags = SA_RESTART},
                  NULL);
    has_terminal = is_in_foreground() && tcgetattr(STDIN_FILENO, &usual_mode) == 0;
    take_single_keys();
    atexit(keyboard_close);
    return (Keyboard){.keys = has_terminal ? STDIN_FILENO : -1, .signals = signal_pipe[0]};
}

int keyboard_read(Keyboard *keyboard) {
    unsigned char key;
    if (read(keyboard->signals, &key, 1) == 1) {
        take_single_keys(); // after Ctrl-Z, the shell has put its own mode back
        return key;
    }
    if (poll(&(struct pollfd){.fd = keyboard->keys, .events = POLLIN}, 1, 0) <= 0)
        return KEY_NONE;
    return read(keyboard->keys, &key, 1) == 1 && key != CONTROL_D ? key : KEY_QUIT;
}

void keyboard_close(void) {
    if (has_terminal && is_in_foreground())
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual_mode);
    has_terminal = false;
}
