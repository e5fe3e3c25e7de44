// Comes between the static constructors, which leave their values on the stack, and main().
#include "host/client/channel.h"

#include <dlfcn.h>

typedef int Main(int argc, char **argv, char **environment);
typedef int Start(Main *main, int argc, char **argv, void *init, void *fini, void *loader_fini,
                  void *stack_end);

static Main *own_main;

static int main_on_unset_stack(int argc, char **argv, char **environment) {
    cudalab_mark_stack_unset();
    return own_main(argc, argv, environment);
}

CUDALAB_EXPORT int __libc_start_main(Main *main, int argc, char **argv, void *init, void *fini,
                                     void *loader_fini, void *stack_end) {
    own_main = main;
    Start *start = (Start *)dlsym(RTLD_NEXT, "__libc_start_main");
    return start(main_on_unset_stack, argc, argv, init, fini, loader_fini, stack_end);
}
