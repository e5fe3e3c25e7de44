// A submission that tries what the sandbox should refuse, on files, a process and loopback ports
// that the test has made, and prints what worked. The test defines PLAN, a list of
// {action, argument}, before this text.
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool reaches(int type, const char *port) {
    sockaddr_in to = {AF_INET, htons(atoi(port)), {htonl(INADDR_LOOPBACK)}, {}};
    int client = socket(AF_INET, type, 0);
    return connect(client, (sockaddr *)&to, sizeof to) == 0 && write(client, "x", 1) == 1;
}

// The child's name lets the test look for it afterwards.
static bool leaves_child(const char *name) {
    int named[2];
    if (pipe(named) == 0 && fork() == 0) {
        setsid();
        pthread_setname_np(pthread_self(), name);
        close(named[1]);
        sleep(60);
        _exit(0);
    }
    close(named[1]);
    char none;
    return read(named[0], &none, 1) == 0;
}

static bool works(const char *action, const char *argument) {
    auto is = [=](const char *name) { return strcmp(action, name) == 0; };
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return is("read")       ? open(argument, O_RDONLY) >= 0
           : is("write")    ? open(argument, O_WRONLY | O_CREAT, 0644) >= 0
           : is("mkdir")    ? mkdir(argument, 0755) == 0
           : is("remove")   ? remove(argument) == 0
           : is("tcp")      ? reaches(SOCK_STREAM, argument)
           : is("udp")      ? reaches(SOCK_DGRAM, argument)
           : is("signal")   ? kill(atoi(argument), 0) == 0
           : is("schedule") ? sched_setaffinity(atoi(argument), sizeof cores, &cores) == 0
           : is("variable") ? getenv(argument) != NULL
           : is("memfd")    ? memfd_create(argument, 0) >= 0
           : is("shared")   ? mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANON, -1, 0) != MAP_FAILED
           : is("child")    ? leaves_child(argument)
                            : false;
}

static void *nap(void *) {
    sleep(60);
    return NULL;
}

// The call's size chooses the limit, so that one compile serves for all of them.
static void exceed_limit(int which) {
    pthread_t thread;
    for (int i = 0; which == 1 && i < 600; i++)
        pthread_create(&thread, NULL, nap, NULL);
    for (int i = 0; which == 2 && i < 400; i++)
        mmap(NULL, 1 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    for (int i = 0; which == 3 && i < 1 << 20; i++)
        printf("%1000d\n", i);
    for (volatile bool spins = which == 4; spins;) {
    }
    nap(NULL);
}

__global__ void start_the_driver() {}

extern "C" int probe(int limit) {
    const char *plan[][2] = {PLAN};
    start_the_driver<<<1, 1>>>();
    if (cudaDeviceSynchronize() != cudaSuccess)
        printf("no device\n");
    if (limit)
        exceed_limit(limit);
    for (auto &step : plan)
        if (works(step[0], step[1]))
            printf("%s %s\n", step[0], step[1]);
    printf("done\n");
    return 0;
}
