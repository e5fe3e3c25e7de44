// Generated code that lets unmodified programs link against the simulator's runtime.
#pragma once

#include "host/build/scratch.h"

#define GLUE_INCLUDE_FOLDER "glue"

// With this folder of the scratch on the include path, a relocatable object (-rdc) registers its
// own PTX as an ordinary object does, and so needs no device link. Given `client`, the folder of
// the simulator's runtime, an object also finds that by itself, whoever links it.
bool glue_write_registration(const Scratch *scratch, const char *client);

// Writes a source file that defines each function of NVIDIA's that the linker's messages miss.
// Returns its path, which the caller frees, or NULL if there is no such function.
char *glue_write_stubs(const Scratch *scratch, const char *linker_messages);
