// A student's workspace in the test's scratch folder, with two labs of the first track and one of
// the second, all untouched.
#pragma once

#include "support/support.h"

#define HELLO "labs/01-hello-threads/hello_threads.cu"
#define ADD "labs/02-vector-add/vector_add.cu"
#define TRANSPOSE "labs/07-transpose/transpose.cu"

#define HELLO_SOLUTION read_text(CUDALAB_SOURCE_DIR "/solutions/01-hello-threads/hello_threads.cu")
#define ADD_SOLUTION read_text(CUDALAB_SOURCE_DIR "/solutions/02-vector-add/vector_add.cu")
#define ADD_MISTAKE(name)                                                                          \
    read_text(CUDALAB_SOURCE_DIR "/solutions/02-vector-add/mistakes/" name ".cu")

void make_workspace(void);
// Runs bash there, with the command cudalab and $SOURCE set, and expects it to succeed.
const char *in_shell(const char *command);
