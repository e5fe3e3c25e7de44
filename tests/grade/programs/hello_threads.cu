#define VARIANT(name) extern "C" void name(int blocks, int threads)
#define FORMAT "Hello from block %d, thread %d\n"

__global__ void greet() {
    printf(FORMAT, blockIdx.x, threadIdx.x);
}
__global__ void do_nothing() {}

// expect warms_up_and_chats: pass
VARIANT(warms_up_and_chats) {
    puts("Launching...");
    do_nothing<<<1, 1>>>();
    greet<<<blocks, threads>>>();
    cudaStreamSynchronize(0);
    puts("Done.");
}

// expect launches_twice: wrong-result 0 "2 times"
VARIANT(launches_twice) {
    greet<<<blocks, threads>>>();
    greet<<<blocks, threads>>>();
    cudaDeviceSynchronize();
}

// expect no_newline: wrong-result 0 "instead of"
__global__ void greet_on_one_line() {
    printf("Hello from block %d, thread %d", blockIdx.x, threadIdx.x); // <- no_newline
}
VARIANT(no_newline) {
    greet_on_one_line<<<blocks, threads>>>();
    cudaDeviceSynchronize();
}

// expect one_thread_speaks_for_all: wrong-result 0
__global__ void greet_for_all() {
    for (unsigned thread = 0; threadIdx.x == 0 && thread < blockDim.x; thread++)
        printf(FORMAT, blockIdx.x, thread); // <- one_thread_speaks_for_all
}
VARIANT(one_thread_speaks_for_all) {
    greet_for_all<<<blocks, threads>>>();
    cudaDeviceSynchronize();
}

// expect host_prints: not-on-gpu 0
VARIANT(host_prints) {
    do_nothing<<<blocks, threads>>>();
    cudaDeviceSynchronize();
    for (int i = 0; i < blocks * threads; i++)
        printf(FORMAT, i / threads, i % threads);
}
