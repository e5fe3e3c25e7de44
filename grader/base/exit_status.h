// What a command exits with.
#pragma once

enum {
    EXIT_PASSED = 0,
    EXIT_NOT_PASSED = 1,
    EXIT_TROUBLE = 2, // wrong usage, a broken set-up, or something that could not be judged
};
