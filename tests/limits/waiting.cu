// `waiting MODE FOLDER` says that it has begun by writing its process id to FOLDER/pid. Then it
// blocks or polls for ever, or works until that file is gone.
#include <cstdio>
#include <cstring>
#include <thread>
#include <unistd.h>

static void begin() {
    FILE *file = fopen("draft", "w");
    fprintf(file, "%d", getpid());
    fclose(file);
    rename("draft", "pid");
}

static void work() {
    static volatile bool is_done;
    std::thread spinner([] {
        while (!is_done) {
        }
    });
    while (access("pid", F_OK) == 0)
        cudaDeviceSynchronize(), usleep(1000);
    is_done = true;
    spinner.join();
}

int main(int, char **argv) {
    if (chdir(argv[2]) != 0)
        return 1;
    begin();
    if (strcmp(argv[1], "block") == 0)
        std::thread(pause).join();
    while (strcmp(argv[1], "poll") == 0)
        usleep(20000), cudaDeviceSynchronize();
    work();
}
