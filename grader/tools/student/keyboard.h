// Single keys from the terminal, and signals, as bytes that poll() can wait for. It changes the
// terminal's mode and the process's signal handlers, so there is one at a time.
#pragma once

#include <stdbool.h>

enum { KEY_NONE = 0, KEY_QUIT = 'q', KEY_REDRAW = '\f' };

typedef struct {
    int keys;    // standard input, or -1 if that is not our terminal
    int signals; // Ctrl-C and the like arrive as KEY_QUIT, a resized window as KEY_REDRAW
} Keyboard;

Keyboard keyboard_open(void);
// Does not wait: KEY_NONE if there is nothing.
int keyboard_read(Keyboard *keyboard);
// Also happens at exit().
void keyboard_close(void);
