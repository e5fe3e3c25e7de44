// Loaded PTX: its variables, its kernels, and names across modules.
#include "device/decode/program.h"

static Symbol find_symbol(SimModule *module, const char *name, bool from_outside) {
    const uint64_t *index = map_find_name(&module->functions, name);
    if (index && (!from_outside || module->ptx->functions[*index].is_visible))
        return (Symbol){.module = module,
                        .function = &module->ptx->functions[*index],
                        .address = function_address(module->first_function + *index)};
    index = map_find_name(&module->variables, name);
    if (!index || (from_outside && !module->ptx->variables[*index].is_visible))
        return (Symbol){0};
    const Buffer *buffer = module->buffers[*index];
    return (Symbol){.module = module,
                    .variable = &module->ptx->variables[*index],
                    .address = buffer ? buffer->public.address : 0};
}

Symbol module_resolve(SimModule *module, const char *name) {
    Symbol symbol = find_symbol(module, name, false);
    LIST_FOR_EACH (other, &module->device->modules)
        if (!symbol.module)
            symbol = find_symbol(*other, name, true);
    return symbol;
}

static void relocate(SimModule *module, const PtxVariable *variable, uint8_t *bytes) {
    for (size_t i = 0; i < variable->relocation_count; i++) {
        const PtxRelocation *relocation = &variable->relocations[i];
        Symbol symbol = module_resolve(module, relocation->symbol);
        uint64_t value = (symbol.address + relocation->addend) >> relocation->shift;
        memcpy(bytes + relocation->offset, &value, relocation->size);
        module->has_unresolved_address |= !symbol.module;
    }
}

static void initialize_variables(SimModule *module, bool zero_first) {
    module->has_unresolved_address = false;
    for (size_t i = 0; i < module->ptx->variable_count; i++) {
        const PtxVariable *variable = &module->ptx->variables[i];
        SimBuffer *buffer = (SimBuffer *)module->buffers[i];
        if (!buffer || buffer->is_freed)
            continue;
        if (zero_first || variable->is_managed)
            memset(buffer->bytes, 0, buffer->size);
        if (variable->initial_size)
            memcpy(buffer->bytes, variable->initial, variable->initial_size);
        relocate(module, variable, buffer->bytes);
        sim_mark_set(buffer, 0, buffer->size);
    }
}

static SimBuffer *allocate_variable(SimDevice *device, const PtxVariable *variable) {
    const SimConfig *config = &device->config;
    if (variable->is_managed && config->allocate_managed)
        return config->allocate_managed(config->context, variable->size);
    SimMemoryKind kind = variable->space == PTX_CONST ? SIM_MEMORY_CONSTANT : SIM_MEMORY_VARIABLE;
    // nvcc 12.4 shrinks a flag to one byte, keeps its alignment, and may still load more of it.
    bool is_shrunk = variable->size == 1 && variable->align > 1 && variable->align <= 8;
    return sim_alloc(device, kind, is_shrunk ? variable->align : variable->size, NULL);
}

static bool allocate_variables(SimModule *module, Text *error) {
    const PtxModule *ptx = module->ptx;
    module->buffers = arena_alloc(&module->arena, ptx->variable_count * sizeof *module->buffers);
    for (size_t i = 0; i < ptx->variable_count; i++) {
        const PtxVariable *variable = &ptx->variables[i];
        if (variable->space == PTX_SHARED || !variable->is_extern)
            *map_slot_name(&module->variables, variable->name) = i;
        if (variable->space == PTX_SHARED || variable->is_extern)
            continue;
        const char *name = ptx_source_name(&module->device->arena, variable->name);
        SimBuffer *buffer = allocate_variable(module->device, variable);
        if (!buffer) {
            text_printf(error, "the device's memory has no room for the variable %s", name);
            return false;
        }
        buffer->variable = name;
        module->buffers[i] = (Buffer *)buffer;
    }
    return true;
}

SimModule *sim_module_load(SimDevice *device, const char *ptx, size_t length, Text *error) {
    SimModule *module = xcalloc(1, sizeof *module);
    module->device = device;
    module->ptx = ptx_parse(&module->arena, ptx, length, error);
    if (!module->ptx || !allocate_variables(module, error)) {
        module_free(module);
        return NULL;
    }
    if (module->ptx->section_count)
        module->digest = sha256_of(ptx, length);
    size_t count = module->ptx->function_count;
    module->first_function = device->function_count;
    device->function_count += count;
    module->kernels = arena_alloc(&module->arena, count * sizeof *module->kernels);
    for (size_t i = 0; i < count; i++) {
        module->kernels[i] = (SimKernel){.module = module, .function = &module->ptx->functions[i]};
        *map_slot_name(&module->functions, module->ptx->functions[i].name) = i;
    }
    LIST_PUSH(&device->modules, module);
    LIST_FOR_EACH (each, &device->modules)
        if (*each == module || (*each)->has_unresolved_address)
            initialize_variables(*each, false);
    return module;
}

void module_free(SimModule *module) {
    for (size_t i = 0; module->ptx && module->kernels && i < module->ptx->function_count; i++)
        program_free(module->kernels[i].program);
    map_free(&module->variables);
    map_free(&module->functions);
    map_free(&module->frames);
    arena_free(&module->arena);
    free(module);
}

SimKernel *sim_module_kernel(SimModule *module, const char *name) {
    const uint64_t *index = map_find_name(&module->functions, name);
    return index && module->ptx->functions[*index].is_kernel ? &module->kernels[*index] : NULL;
}

SimBuffer *sim_module_variable(SimModule *module, const char *name) {
    return sim_buffer_at(module->device, module_resolve(module, name).address);
}

void sim_module_set_frame(SimModule *module, const char *symbol, uint32_t bytes) {
    *map_slot_name(&module->frames, arena_strdup(&module->arena, symbol)) = bytes;
}

void sim_reset_variables(SimDevice *device) {
    LIST_FOR_EACH (module, &device->modules)
        initialize_variables(*module, true);
    for (Buffer *buffer = device->first, *next; buffer; buffer = next) {
        next = buffer->next;
        if (buffer->public.kind == SIM_MEMORY_HEAP)
            sim_free(device, &buffer->public);
    }
}

const SimKernelInfo *sim_kernel_info(SimKernel *kernel) {
    // A later module may define what this kernel calls.
    size_t modules = kernel->module->device->modules.count;
    if (kernel->modules_when_decoded != modules) {
        program_free(kernel->program);
        kernel->program = program_decode(kernel);
        kernel->modules_when_decoded = modules;
    }
    return &kernel->info;
}
