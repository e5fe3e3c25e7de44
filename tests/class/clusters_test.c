// Slurm's commands as scripts, for a second cluster: a real one would need an accounting database.
// A job runs when squeue has shown it once, and only a squeue that asks the right cluster sees it.
#include "fixture.h"

#include "base/files.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void put_command(const char *name, const char *body) {
    chmod(scratch_write(
              xformat("bin/%s", name),
              xformat("#!/bin/bash\ncluster=${SLURM_CLUSTERS:-here}\n"
                      "for word; do [[ $word = --clusters=* ]] && cluster=${word#*=}; done\n"
                      "%s\n",
                      body)),
          0755);
}

static void make_clusters(void) {
    put_command("scontrol",
                "echo; echo \"MaxArraySize = $([ $cluster = far ] && echo 0 || echo 9)\"");
    put_command("sbatch", "[[ $* = *--array* ]] && exit 1\n"
                          "printf '%q ' sh \"${@: -5}\" >>$cluster.jobs; echo >>$cluster.jobs\n"
                          "echo \"7;$cluster\"");
    put_command("squeue", "[ $cluster = here ] || echo \"CLUSTER: $cluster\"\n"
                          "[ -z \"$SQUEUE_PARTITION\" -a -e $cluster.jobs ] || exit 0\n"
                          "echo 7; [ -e held ] || { bash $cluster.jobs >&2; rm $cluster.jobs; }");
    setenv("PATH", xformat("%s:%s", scratch_path("bin"), getenv("PATH")), 1);
    make_course("{\"version\": 1, \"labs\": [2]}");
}

Test(clusters, jobs_are_followed_however_the_cluster_is_named) {
    make_clusters();
    setenv("SQUEUE_PARTITION", "other", 1);
    scratch_write("class/ann/vector_add.cu", not_a_program("1"));
    RUN_CLASS("class", "--slurm", "--sbatch=-M", "--sbatch=far");
    EXPECT_GRADES(HEADER "ann,0,0\n");
    setenv("SBATCH_CLUSTERS", "far", 1);
    scratch_write("class/ann/vector_add.cu", not_a_program("2"));
    RUN_CLASS("class", "--slurm");
    EXPECT_GRADES(HEADER "ann,0,0\n");
}

Test(clusters, those_of_a_killed_run_are_not_submitted_again) {
    make_clusters();
    scratch_write("class/ann/vector_add.cu", not_a_program("1"));
    scratch_write("held", "");
    pid_t submitter =
        start_program(CLASS_WORDS("class", "--slurm", "--sbatch=--clusters=far"), "log");
    while (!file_exists(scratch_path("far.jobs")) || !*read_text(scratch_path("far.jobs"))) {
        cr_assert_eq(waitpid(submitter, NULL, WNOHANG), 0, "%s", read_text(scratch_path("log")));
        usleep(20000);
    }
    kill(submitter, SIGKILL);
    waitpid(submitter, NULL, 0);
    unlink(scratch_path("held"));
    Ran ran = RUN_CLASS("class", "--slurm");
    EXPECT_CONTAINS(ran.err, "--clusters=far)");
    EXPECT_LACKS(ran.err, "Submitted");
    EXPECT_GRADES(HEADER "ann,0,0\n");
}
