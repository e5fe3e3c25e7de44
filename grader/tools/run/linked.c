#include "tools/run/linked.h"

#include "base/files.h"
#include "host/client/protocol.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

// Whether the program needs a shared library whose name starts so.
static bool needs_library(const char *program, const char *prefix) {
    elf_version(EV_CURRENT);
    int fd = open(program, O_RDONLY | O_CLOEXEC);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_needed = false;
    GElf_Shdr header;
    GElf_Dyn entry;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
            continue;
        for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
            const char *name = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
            is_needed |= entry.d_tag == DT_NEEDED && name && starts_with(path_name(name), prefix);
        }
    }
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return is_needed;
}

bool linked_with_runtime(const char *program) {
    return needs_library(program, RUNTIME_LIBRARY) || needs_library(program, "libcudart.");
}

bool linked_with_nvidia_library(const char *program) {
    static const char *const names[] = {"libcudart.",  "libcuda.",    "libcublas",
                                        "libcudnn",    "libcufft",    "libcurand",
                                        "libcusolver", "libcusparse", "libnccl"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (needs_library(program, names[i]))
            return true;
    return false;
}
