// Signals: crashes, endless loops, and host accesses to pages that the grader has closed.
#include "host/client/channel.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define STACK_OVERFLOW_REACH (1 << 16)

typedef struct {
    uintptr_t instruction, stack;
    AccessKind access;
} Registers;

#if defined(__x86_64__)
#define CAN_STEP true

static Registers read_registers(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    const greg_t page_fault = 14, writing = 2;
    AccessKind access = registers[REG_ERR] & writing ? ACCESS_WRITE : ACCESS_READ;
    return (Registers){registers[REG_RIP], registers[REG_RSP],
                       registers[REG_TRAPNO] == page_fault ? access : ACCESS_UNKNOWN};
}

static void set_stepping(ucontext_t *context, bool is_on) {
    const greg_t trap_flag = 0x100;
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | trap_flag : *flags & ~trap_flag;
}
#else
#define CAN_STEP false

static Registers read_registers(const ucontext_t *context) {
    return (Registers){context->uc_mcontext.pc, context->uc_mcontext.sp, ACCESS_UNKNOWN};
}

static void set_stepping(ucontext_t *context, bool is_on) {
    (void)context, (void)is_on;
}
#endif

// Pages that are open for the one instruction that this thread is stepping.
#define MAX_STEPPED_PAGES 4
static _Thread_local struct {
    struct {
        void *start;
        int protection;
    } pages[MAX_STEPPED_PAGES];
    int count;
} stepped;

static void begin_step(ucontext_t *context, uintptr_t address, int protection) {
    size_t page_size = (size_t)getpagesize();
    void *page = (void *)(address & ~(page_size - 1));
    mprotect(page, page_size, PROT_READ | PROT_WRITE);
    if (stepped.count < MAX_STEPPED_PAGES) {
        stepped.pages[stepped.count].start = page;
        stepped.pages[stepped.count++].protection = protection;
    }
    set_stepping(context, true);
}

static void end_step(ucontext_t *context) {
    for (int i = 0; i < stepped.count; i++)
        mprotect(stepped.pages[i].start, (size_t)getpagesize(), stepped.pages[i].protection);
    stepped.count = 0;
    set_stepping(context, false);
}

static bool grader_allows_access(const siginfo_t *info, ucontext_t *context) {
    if (info->si_code != SEGV_ACCERR || !cudalab_may_be_guarded((uintptr_t)info->si_addr) ||
        actions_are_copying())
        return false;
    uintptr_t address = (uintptr_t)info->si_addr;
    Message message = {.operation = OP_FAULT,
                       .arguments = {address, read_registers(context).access, CAN_STEP}};
    cudalab_exchange(&message);
    if (message.results[0] == FAULT_STEP)
        begin_step(context, address, (int)message.results[1]);
    return message.results[0] != FAULT_FATAL;
}

static void report_fatal(int signal_number, const siginfo_t *info, const ucontext_t *context) {
    Registers registers = read_registers(context);
    uintptr_t address = (uintptr_t)info->si_addr;
    bool is_near_stack =
        address - (registers.stack - STACK_OVERFLOW_REACH) < 2 * STACK_OVERFLOW_REACH;
    uint64_t flags = (actions_are_copying() ? FATAL_IN_COPY : 0) |
                     (backtrace_is_in_program(registers.instruction) ? 0 : FATAL_IN_LIBRARY) |
                     (errno == ENOMEM ? FATAL_OUT_OF_MEMORY : 0) |
                     (is_near_stack ? FATAL_STACK_OVERFLOW : 0) |
                     (registers.access == ACCESS_WRITE ? FATAL_WRITING : 0);
    flush_output();
    channel_post(&(Message){.operation = OP_FATAL, .arguments = {signal_number, address, flags}});
}

static void on_signal(int signal_number, siginfo_t *info, void *context) {
    if (signal_number == SIGSEGV || signal_number == SIGBUS)
        backtrace_abandon();
    if (signal_number == SIGTRAP && stepped.count) {
        end_step(context);
        return;
    }
    bool is_connected = cudalab_is_connected();
    if (is_connected && signal_number == SIGSEGV && grader_allows_access(info, context))
        return;
    static volatile sig_atomic_t is_dying;
    if (is_connected && !is_dying) {
        is_dying = true;
        report_fatal(signal_number, info, context);
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_signal(int signal_number) {
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(signal_number, &action, NULL);
}

void faults_install(void) {
    static char handler_stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        catch_signal(signals[i]);
}

void faults_limit_cpu(double seconds) {
    catch_signal(SIGPROF);
    long microseconds = (long)(seconds * 1e6);
    struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
    setitimer(ITIMER_PROF, &timer, NULL);
}
