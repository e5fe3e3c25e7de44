#include "host/runtime/launch_source.h"

#include "host/debuginfo/declarations.h"
#include "host/runtime/state.h"

static SourcePlace launched_at(void *context) {
    const LaunchEvent *event = context;
    return session_place(event->session, event->site);
}

static SimParameterStory describe_parameter(void *context, uint32_t index) {
    const LaunchEvent *event = context;
    const SimKernelInfo *kernel = event->kernel;
    DeclaredParameter parameter = declared_parameter(
        event->session->config.symbols, kernel->mangled_name, kernel->name, kernel->place, index);
    return (SimParameterStory){parameter.name, parameter.element_bytes, parameter.is_pointer,
                               parameter.is_restricted};
}

static uint32_t buffer_element_bytes(void *context, const SimBuffer *buffer) {
    Session *session = ((const LaunchEvent *)context)->session;
    const Allocation *allocation = buffer->owner;
    if (buffer->variable)
        return declared_variable_element(session->config.symbols, buffer->variable, buffer->size);
    return allocation ? sites_element_bytes(session, allocation->allocated_at) : 0;
}

static uint32_t shared_element_bytes(void *context, const char *name, uint64_t bytes,
                                     SourcePlace used_at) {
    const Session *session = ((const LaunchEvent *)context)->session;
    return declared_shared_element(session->config.symbols, name, bytes, used_at);
}

SimSource launch_source(LaunchEvent *event) {
    if (!event->session->config.symbols)
        return (SimSource){0};
    return (SimSource){event, launched_at, describe_parameter, buffer_element_bytes,
                       shared_element_bytes};
}
