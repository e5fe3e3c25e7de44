// prune FILE.ii: rewrites the file as prune.h says. It is a program so that it can run
// between the compiler's steps, in their sandbox.
#include "base/files.h"
#include "host/build/quick/prune.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

int main(int argc, char **argv) {
    Text whole = {0}, pruned = {0};
    if (argc != 2)
        die("usage: prune FILE.ii");
    if (!file_read(argv[1], SIZE_MAX, &whole))
        die("cannot read %s: %s", argv[1], strerror(errno));
    bool is_pruned = prune_prelude(whole.data, whole.length, &pruned);
    if (is_pruned && !file_write(argv[1], pruned.data, pruned.length))
        die("cannot write %s: %s", argv[1], strerror(errno));
    text_free(&whole), text_free(&pruned);
    return !is_pruned;
}
