// Makes a call again with a change to the program, as built by nvcc -G. Nothing of that is held
// against it.
#pragma once

#include "base/cores.h"
#include "device/tweak/tweak.h"
#include "judge/debugging.h"
#include "judge/origin/experiment.h"

typedef enum {
    LAUNCH_NAMESAKES, // each parameter gets the call's number of its own name
    LAUNCH_SWAP,      // of the arguments `index` and `other`
    LAUNCH_NUMBER,    // the call's number `other` for the argument `index`
    LAUNCH_STEP,      // the argument `index` plus `other`
    LAUNCH_GRID_FOR_BLOCK,
    LAUNCH_TURNED_GRID,
    LAUNCH_MORE_BLOCKS,
    LAUNCH_BLOCK_FOR_EACH_ROW,
    LAUNCH_ONE_MORE_THREAD,
} LaunchChangeKind;

// To each launch of one kernel from one line.
typedef struct {
    LaunchChangeKind kind;
    const char *kernel, *words;
    SourcePlace place;
    uint32_t index; // of an argument or an axis
    int other;
} LaunchChange;

// One of the two, or neither.
typedef struct {
    const Tweak *tweak;
    const LaunchChange *launch;
} Change;

typedef struct {
    int argument;
    size_t index;
} ResultElement;

typedef struct {
    Debugging debugging;
    const Problem *problem; // that failed
    Tweaks tweaks;          // on offer for it, like the `launches`
    LIST(LaunchChange) launches;
    const char *fault; // a sentence, if this build shows outright what is wrong
    SourcePlace fault_at;
    ResultElement watched;
    uint64_t work;   // so far
    cpu_set_t cores; // that the thread may use afterwards
    double host_seconds;

    size_t own_launches; // of the unchanged call
    uint64_t own_work;
    Map own_lines; // that it has counters for -> the latest `watch` in which they ran
    uint64_t watch;
} Reruns;

typedef struct {
    bool is_right;
    ResultElement worst; // of the first result that is wrong
    double error;        // of the watched element; NaN if there is none
} Rerun;

// Returns false unless the problem gets a wrong result once more, and no error besides, or
// there is a `fault`.
bool reruns_begin(Reruns *reruns, const Checker *checker, const Problem *problem);
// For the same problem, with another text for the main file. It is not run.
bool reruns_begin_variant(Reruns *variant, const Reruns *reruns, char *source);
void reruns_end(Reruns *reruns);
Rerun rerun(Reruns *reruns, const Problem *problem, Change change);

// The second says whether a line that loaded or shuffled in the unchanged call has been idle in
// every run since the first. Such a change has only switched off what is wrong.
void reruns_watch_lines(Reruns *reruns);
bool reruns_have_idle_line(const Reruns *reruns);

// ---- launch_changes.c ----

// Adds those for this launch to the `launches`, and notes a parameter that is too narrow.
void launch_changes_list(Reruns *reruns, const LaunchEvent *event);
bool launch_change_is_for(const LaunchChange *change, const LaunchEvent *event);
void launch_change_apply(const LaunchChange *change, const Problem *problem,
                         const LaunchEvent *event);
