// Linked into programs by the scripts in lib/cudalab/link. Where a build names NVIDIA's runtime
// too, the linker would otherwise find no use for ours, and leave it out.
void cudalab_runtime(void);
void (*const cudalab_anchor)(void) = cudalab_runtime;
