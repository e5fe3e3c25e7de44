// A real Slurm of one node: its own key, socket, folder and loopback ports.
#include "fixture.h"

#include "base/files.h"
#include "host/build/scratch.h"

#include <arpa/inet.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUN(...) run_program(&(Invocation){.arguments = WORDS(__VA_ARGS__)})

static Scratch *home; // Slurm cannot have the space that is in the scratch folder's name
static pid_t daemons[3];

static int free_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(bind(probe, (struct sockaddr *)&address, length) == 0 &&
              getsockname(probe, (struct sockaddr *)&address, &length) == 0);
    close(probe);
    return ntohs(address.sin_port);
}

// The daemons listen on the address of the machine's name.
static const char *loopback_host_name(void) {
    if (unshare(CLONE_NEWUTS) == 0)
        cr_assert_eq(sethostname("localhost", strlen("localhost")), 0);
    static char name[256];
    gethostname(name, sizeof name - 1);
    FILE *hosts = fopen("/etc/hosts", "re");
    bool is_loopback = false;
    for (char line[1024]; hosts && !is_loopback && fgets(line, sizeof line, hosts);) {
        char *rest = line;
        bool is_local = starts_with(strsep(&rest, " \t"), "127.");
        for (const char *alias; is_local && (alias = strsep(&rest, " \t\n"));)
            is_loopback |= equal(alias, name);
    }
    if (!is_loopback)
        cr_skip_test("this machine's name is not a loopback address");
    name[strcspn(name, ".")] = '\0';
    return name;
}

static const char *put(const char *name, const char *text) {
    cr_assert(scratch_put(home, name, text, strlen(text)));
    return xformat("%s/%s", home->path, name);
}

static void configure(const char *host) {
    const char *user = getpwuid(getuid())->pw_name, *at = home->path;
    Text conf = {0};
    text_printf(&conf,
                "ClusterName=test\nSlurmctldHost=%s(127.0.0.1)\nSlurmUser=%s\nSlurmdUser=%s\n",
                host, user, user);
    text_printf(&conf, "SlurmctldPort=%d\nSlurmdPort=%d\n", free_port(), free_port());
    text_printf(&conf, "AuthInfo=socket=%s/munge.socket,cred_expire=5\n", at);
    text_printf(&conf, "StateSaveLocation=%s/state\nSlurmdSpoolDir=%s/spool\n", at, at);
    text_printf(&conf, "SlurmctldPidFile=%s/slurmctld.pid\nSlurmdPidFile=%s/slurmd.pid\n", at, at);
    text_append(&conf,
                "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nMaxArraySize=2\n"
                "ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\n"
                "SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nGresTypes=gpu\n"
                "SchedulerParameters=batch_sched_delay=0,sched_interval=1\nMailProg=/bin/true\n"
                "SlurmdParameters=config_overrides\nReturnToService=2\nMessageTimeout=60\n");
    text_printf(&conf,
                "NodeName=%s NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:1\n"
                "PartitionName=all Nodes=ALL Default=YES\n",
                host);
    setenv("SLURM_CONF", put("slurm.conf", conf.data), 1);
    put("gres.conf", "Name=gpu File=/dev/null\n");
}

static void wait_until_idle(void) {
    for (int tries = 0; !equal(RUN("sinfo", "-h", "-o", "%t").out, "idle\n"); tries++) {
        cr_assert_lt(tries, 120, "Slurm did not start:\n%s",
                     read_text(scratch_path("daemons.log")));
        cr_assert_eq(waitpid(-1, NULL, WNOHANG), 0, "%s", read_text(scratch_path("daemons.log")));
        usleep(500000);
    }
}

static void start_cluster(void) {
    static const char *const programs[] = {"/usr/sbin/munged", "/usr/sbin/slurmctld",
                                           "/usr/sbin/slurmd", "/usr/bin/sbatch"};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (!file_exists(programs[i]))
            cr_skip_test("needs the packages munge, slurmctld, slurmd and slurm-client");
    const char *host = loopback_host_name();
    cr_assert((home = scratch_new()) != NULL);
    configure(host);
    char key[64];
    cr_assert(getrandom(key, sizeof key, 0) == sizeof key &&
              scratch_put(home, "key", key, sizeof key));
    const char *at = home->path, *socket = xformat("%s/munge.socket", at);
    chmod(xformat("%s/key", at), 0600);
    daemons[0] = start_program(WORDS(programs[0], "--foreground", "--force", "--socket", socket,
                                     "--key-file", xformat("%s/key", at), "--pid-file",
                                     xformat("%s/munge.pid", at), "--seed-file",
                                     xformat("%s/munge.seed", at)),
                               "daemons.log");
    while (!file_exists(socket))
        usleep(20000);
    daemons[1] = start_program(WORDS(programs[1], "-D"), "daemons.log");
    daemons[2] = start_program(WORDS(programs[2], "-D"), "daemons.log");
    wait_until_idle();
}

static void stop_cluster(void) {
    for (int i = (int)COUNT_OF(daemons) - 1; i >= 0; i--)
        if (daemons[i] > 0 && kill(daemons[i], SIGTERM) == 0)
            waitpid(daemons[i], NULL, 0);
    scratch_free(home);
}

static void grade_past_the_largest_array(void) {
    for (int i = 0; i < 5; i++)
        scratch_write(xformat("class/s%d/vector_add.cu", i),
                      i ? not_a_program(xformat("%d", i)) : unguarded());
    Ran ran =
        RUN_CLASS("class", "--slurm", "--files-per-task", "1", "--sbatch=--comment=passed on");
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.err, "with 2 tasks\nSubmitted job");
    EXPECT_CONTAINS(ran.err, "with 1 task\n");
    EXPECT_GRADES(HEADER "s0,7,7\ns1,0,0\ns2,0,0\ns3,0,0\ns4,0,0\n");
    EXPECT_CONTAINS(RUN("scontrol", "show", "job").out, "Comment=passed on");
}

// With an empty cache the task is still compiling when it is requeued.
static void survive_a_requeue_and_a_killed_submitter(void) {
    scratch_write("class/s1/vector_add.cu", solution());
    setenv("CUDALAB_CACHE", scratch_path("cache"), 1);
    pid_t submitter = start_program(CLASS_WORDS("class", "--slurm"), "submitter.log");
    const char *job = "";
    for (; !*job; usleep(50000))
        job = RUN("squeue", "-h", "-t", "running", "-o", "%i").out;
    job = xstrndup(job, strcspn(job, "\n"));
    kill(submitter, SIGKILL);
    waitpid(submitter, NULL, 0);
    Ran ran = RUN("scontrol", "requeue", job);
    EXPECT_STATUS(ran, 0);

    ran = RUN_CLASS("class", "--slurm");
    EXPECT_CONTAINS(ran.err, "Waiting for the jobs of an earlier run");
    EXPECT_LACKS(ran.err, "Submitted");
    EXPECT_GRADES(HEADER "s0,7,7\ns1,10,10\ns2,0,0\ns3,0,0\ns4,0,0\n");
    EXPECT_CONTAINS(RUN("scontrol", "show", "job", job).out, "Restarts=1");
}

static void grade_where_arrays_are_off(void) {
    put("slurm.conf",
        replaced(read_text(getenv("SLURM_CONF")), "MaxArraySize=2", "MaxArraySize=0"));
    kill(daemons[1], SIGTERM);
    waitpid(daemons[1], NULL, 0);
    daemons[1] = start_program(WORDS("/usr/sbin/slurmctld", "-D"), "daemons.log");
    wait_until_idle();
    scratch_write("class/s1/vector_add.cu", not_a_program("again"));
    scratch_write("class/s2/vector_add.cu", xformat("%s\n", solution()));
    Ran ran = RUN_CLASS("class", "--slurm", "--files-per-task", "1");
    EXPECT_CONTAINS(ran.err, "with 1 task\nSubmitted job");
    EXPECT_GRADES(HEADER "s0,7,7\ns1,0,0\ns2,10,10\ns3,0,0\ns4,0,0\n");
}

// Slurm believes in this node's GPU, but the task finds none.
static void ask_for_a_gpu(void) {
    Ran ran = RUN_CLASS("class", "--slurm", "--device", "gpu");
    EXPECT_CONTAINS(RUN("squeue", "-t", "all", "-o", "%b").out, "gpu:1");
    if (file_exists("/dev/nvidiactl"))
        return;
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "their logs");
    EXPECT_GRADES(HEADER "s0,,0\ns1,,0\ns2,,0\ns3,,0\ns4,,0\n");
    EXPECT_CONTAINS(RUN("sh", "-c", "cat out/slurm/*").out, "needs a GPU");
}

Test(slurm, one_node, .fini = stop_cluster, .timeout = 400) {
    start_cluster();
    make_course("{\"version\": 1, \"labs\": [2]}");
    grade_past_the_largest_array();
    survive_a_requeue_and_a_killed_submitter();
    grade_where_arrays_are_off();
    ask_for_a_gpu();
}
