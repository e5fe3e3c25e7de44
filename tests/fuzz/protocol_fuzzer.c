// Serves the input's lines as a program's requests. A line is
//
//     OPERATION STREAM ARGUMENT*4 PAYLOAD_WORD...
//
// in which each value is a number, or $N or $N+OFFSET for the result of line N, from 1. Missing
// values are 0. A line that names no operation is sent as it is, and a first line "lab" judges as
// a lab does. The host function 1 is a kernel (int *), and the host variable 2 an array.
#include "host/runtime/state.h"

#include <string.h>

enum { MOST_LINES = 64, MOST_WORDS = 64 };

static const char *const operations[] = {
#include "operations.def"
};

static const char ptx[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                          ".global .align 4 .b8 table[64];\n"
                          ".visible .entry k(.param .u64 p) {\n"
                          "  .reg .b32 %r<3>; .reg .b64 %rd<4>;\n"
                          "  ld.param.u64 %rd1, [p]; mov.u32 %r1, %tid.x;\n"
                          "  mul.wide.u32 %rd2, %r1, 4; add.s64 %rd3, %rd1, %rd2;\n"
                          "  ld.global.u32 %r2, [%rd3]; add.s32 %r2, %r2, 1;\n"
                          "  st.global.u32 [%rd3], %r2; ret;\n}\n";

typedef struct {
    Session *session;
    uint64_t results[MOST_LINES + 1];
} Script;

// The message gets an allocation of its own, so that ASan sees a read past its end.
static uint64_t serve(Session *session, RequestHeader header, const void *payload, size_t size) {
    uint8_t *message = xmalloc(sizeof header + size);
    header.thread = 1;
    memcpy(message, &header, sizeof header);
    memcpy(message + sizeof header, payload, size);
    request_serve(session, message, sizeof header + size);
    free(message);
    return session->link.reply.results[0];
}

// What the grader reads of a detached program is whatever lies in the window.
static void register_module(Session *session) {
    const uint64_t headers[] = {0xba55ed50 | UINT64_C(16) << 48, 16 + sizeof ptx,
                                1 | UINT64_C(16) << 32, sizeof ptx};
    memcpy(session->link.window, headers, sizeof headers);
    memcpy(session->link.window + sizeof headers, ptx, sizeof ptx);
    uint64_t module = serve(
        session, (RequestHeader){OP_REGISTER_MODULE, .arguments = {1, sizeof headers + sizeof ptx}},
        "", 0);
    serve(session, (RequestHeader){OP_REGISTER_KERNEL, .arguments = {module, 1}}, "k", 1);
    if (!serve(session, (RequestHeader){OP_REGISTER_VARIABLE, .arguments = {module, 2}}, "table",
               5))
        abort(); // the fuzzer would never reach a kernel
}

static uint64_t read_value(const Script *script, const char *word) {
    if (!word || *word != '$')
        return word ? strtoull(word, NULL, 0) : 0;
    char *offset;
    uint64_t result = script->results[strtoull(word + 1, &offset, 10) % COUNT_OF(script->results)];
    return result + strtoull(offset, NULL, 0);
}

static uint64_t serve_line(Script *script, const char *line, size_t length) {
    char *copy = xstrndup(line, length), *rest = copy, *name = strsep(&rest, " ");
    RequestHeader header = {.name = "cudaCall"};
    while (header.operation < OP_COUNT && !equal(operations[header.operation], name))
        header.operation++;
    header.stream = read_value(script, strsep(&rest, " "));
    for (size_t i = 0; i < COUNT_OF(header.arguments); i++)
        header.arguments[i] = read_value(script, strsep(&rest, " "));
    uint64_t payload[MOST_WORDS], result = 0;
    size_t words = 0;
    while (rest && words < MOST_WORDS)
        payload[words++] = read_value(script, strsep(&rest, " "));
    if (header.operation < OP_COUNT)
        result = serve(script->session, header, payload, words * sizeof *payload);
    else if (length >= sizeof header)
        request_serve(script->session, line, length);
    free(copy);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *line = (const char *)bytes, *end = line + size;
    SessionConfig config = {.is_lab = size >= 3 && memcmp(line, "lab", 3) == 0,
                            .limits = {.instructions = 5000,
                                       .calls = 1000,
                                       .output_bytes = 4096,
                                       .host_memory_bytes = 4 << 20,
                                       .device_memory_bytes = 4 << 20}};
    Script script = {.session = session_start_detached(&config)};
    register_module(script.session);
    for (int number = 1; number <= MOST_LINES && line < end; number++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((newline ? newline : end) - line);
        script.results[number] = serve_line(&script, line, length);
        line += length + (newline != NULL);
    }
    session_free(script.session);
    return 0;
}
