// The state of one check.c's run against one built program, and which findings it keeps.
#pragma once

#include "base/words.h"
#include "host/program.h"
#include "judge/credit.h"
#include "judge/observer.h"
#include "judge/targets/local_use.h"
#include "lab/check_module.h"

// A target that was not met.
typedef struct {
    int check;
    Findings finding; // one
} Miss;

// The latest value of one of a check's measures.
typedef struct {
    int check;
    Measure measure;
    double per, value, total;
} TargetTry;

// What a program lab's cases have shown about the GPU's part in the results.
typedef struct {
    const ProgramCase *right_case; // the first that needs the GPU
    bool has_launched, has_wrong_case;
    bool is_shown;        // a result changed with what the GPU gave back
    bool ignores_many;    // one with many numbers did not
    bool has_probed_many; // a result with many numbers has been looked at
    bool is_slight;       // the GPU had a part in that, but a small one
    bool is_doubtful;     // a probe could not tell
} Reliance;

// What calls so far have shown, which bears on later ones.
typedef struct {
    bool is_wasteful;       // a launch rule is broken, so large sizes could take for ever
    bool earns_nothing;     // the GPU did none of the work
    bool avoids_the_work;   // and the CPU or a library did it instead
    bool has_unsafe_access; // in the current check: it may well be what spoils a later result
    size_t calls, most_right_elements;
    int probes;          // of where the results come from
    Words probed_traits; // what the program did in the calls that those looked at
    Reliance reliance;
} TrackRecord;

// Advice on speed, which is kept only for correct work.
typedef struct {
    Findings advice;
    uint64_t steps; // of the call that it is about
} Tuning;

// The call that is made for an observer, and what it is chosen from.
typedef struct {
    const Observer *observer; // may be NULL
    Problem *first_failure;   // the first call with an error that is worth a picture, or NULL
    const char *missed_on;    // the device, if not the lab's, where a target was first missed
    bool has_enough;          // the observer wants no more checks
    bool is_debugging;        // the program is the one built with -G

    // While check_instance runs.
    const Instance *instance;
    size_t instance_index;
    CallPurpose purpose;
    Verdict *observed; // the one that the observer gets, if not the checker's
    bool has_shown_call;
} Showing;

// A wrong element that is looked into once the checks are over, when calls can cost no points.
typedef struct {
    Problem *problem;
    LIST(Problem *) later; // small calls that were skipped after it
    size_t own_later;      // so many of them are its own check's
    int check, argument;
    size_t index;
    char *message;                 // with which its finding's starts
    size_t cause_start, cause_end; // the part of that which an explanation replaces
    bool is_open;                  // else that part stands, unless a condition is to blame
    bool is_misplaced;             // the result has right values in wrong places
    bool has_own_help;             // for just this mistake
} Suspect;

// What check.c holds pointers to.
typedef struct {
    int sizes[24];
    CallOutcome outcome;
    Arena outcome_memory;
} Lent;

struct Checker {
    Verdict *verdict;
    const Lab *lab;
    HostProgram *program;
    const SourcePlace *entry_places; // one for each of the lab's entry points
    int multiprocessors;
    bool is_on_gpu;
    bool sees_launches;                // false on a GPU whose launches cannot be traced
    bool (*keep_going)(void *context); // may be NULL
    void *context;
    Showing showing;

    bool has_ended;   // the program's session takes no more calls
    bool is_stopped;  // by something unsupported or broken, or cancelled
    int current;      // the check that calls count against, or -1
    bool runs_hidden; // the hidden checks, which have their turn after the others
    uint64_t random;
    const char *line_file; // that holds the line which check_line gave last
    Credit credit;
    TrackRecord so_far;
    Tuning tuning;
    LIST(Miss) misses; // they are reported last, and only about work that is right
    LIST(TargetTry) tries;
    LocalFill latest_locals; // that MEASURE_LOCAL_BYTES found
    LIST(Suspect) suspects;
    Lent lent;
};

// Runs the lab's checks and leaves their statuses and findings in the verdict. The fields from
// `has_ended` on start as zero.
void checker_run(Checker *checker, const CheckModule *module);
// Its part that makes the calls, with the same inputs each time.
void checker_run_calls(Checker *checker, void (*run)(Checker *));
// Moves the advice on speed into the verdict, if the work is correct.
void checker_give_advice(Checker *checker);
void checker_free(Checker *checker);
// Whether calls for the current check are still worth making.
bool checker_is_active(const Checker *checker);

// Takes in what one call showed, in order of likelihood. Every error fails a check, but one cause
// gets one finding. `call` describes the sizes, or is NULL.
void checker_record(Checker *checker, const Findings *findings, const char *call);
// The same for one finding. It frees `message`.
void checker_record_one(Checker *checker, Finding finding, char *message, const char *call);
// For a fault of the lab, the grader or the machine.
void checker_break(Checker *checker, const char *format, ...) PRINTF_LIKE(2);

// An index in the lab's checks. Breaks the checker and gives -1 if there is none.
int checker_find_check(Checker *checker, const char *id);
// An index in the lab's entry points. Breaks the checker and gives -1 if there is none.
int checker_entry_point(Checker *checker, const char *function);
// Adds a finding and frees `message`.
void findings_add_owned(Findings *findings, Finding finding, char *message);
