#include "base/cores.h"
#include "cli/command.h"
#include "tools/class/slurm.h"
#include "tools/class/workers.h"

// Where Slurm does not bind a task to its cores, it sees all the node's.
static int cores_granted(void) {
    const char *granted = getenv("SLURM_CPUS_PER_TASK");
    long cores = granted ? strtol(granted, NULL, 10) : 1;
    return cores >= 1 && cores < cores_available() ? (int)cores : cores_available();
}

// Low grades are no failure of the task.
static int run(const Arguments *arguments) {
    if (arguments->operands.count != 1)
        usage_error(arguments->command, "name the results folder.");
    Share share = {arguments_number(arguments, "--first", 0, UINT32_MAX, 0),
                   arguments_number(arguments, "--count", 1, UINT32_MAX, UINT32_MAX)};
    store_attach(arguments->operands.items[0]);
    json_t *saved;
    ClassRequest request = slurm_task_request(&saved);
    request.jobs = cores_granted();
    Classroom room;
    classroom_open(&room, &request);
    classroom_check_machine(&room);
    bool is_done = workers_grade(&room, share) && !workers_count_left(share);
    classroom_close(&room);
    json_decref(saved);
    return is_done ? EXIT_PASSED : EXIT_TROUBLE;
}

static const Option options[] = {
    {.name = "--first", .value = "N", .help = "the first file of the queue to grade, from 0"},
    {.name = "--count", .value = "N", .help = "how many"},
    {0},
};

const Command command_class_task = {
    .name = "class-task",
    .operands = "FOLDER",
    .summary = "grade a part of a class: what each task of 'class --slurm' runs",
    .options = options,
    .is_hidden = true,
    .run = run,
};
