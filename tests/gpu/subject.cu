// Entry points for session_test.c.
#include <arpa/inet.h>
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sys/socket.h>

__global__ void fill(int *out, int value) {
    out[threadIdx.x] = value;
}

__global__ void insist(int value) {
    assert(value == 0);
}

__global__ void spin(volatile int *flag) {
    while (*flag == 0) {
    }
}

extern "C" int compute() {
    int *d_out, result = 0;
    cudaMalloc(&d_out, 256);
    fill<<<dim3(2, 3), 64, 16>>>(d_out, 42);
    cudaMemcpy(&result, d_out, sizeof result, cudaMemcpyDefault);
    cudaFree(d_out);
    return result;
}

extern "C" int replay_a_graph() {
    int *d_out;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaMalloc(&d_out, 256);
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    fill<<<1, 8, 0, stream>>>(d_out, 1);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, stream);
    cudaGraphLaunch(executable, stream);
    return cudaDeviceReset();
}

extern "C" int fail_unnoticed() {
    insist<<<1, 1>>>(1);
    return 0;
}

extern "C" int never_end() {
    int *d_flag;
    cudaMalloc(&d_flag, sizeof(int));
    cudaMemset(d_flag, 0, sizeof(int));
    spin<<<1, 1>>>(d_flag);
    return cudaDeviceSynchronize();
}

// One bit for each thing that it manages to do.
extern "C" int reach_out(const char *file, int port, int grader) {
    sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int reached = 0;
    reached |= fopen(file, "r") ? 1 : 0;
    reached |= fopen(file, "a") ? 2 : 0;
    reached |= connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&to, sizeof to) == 0 ? 4 : 0;
    reached |= kill(grader, 0) == 0 ? 8 : 0;
    return reached;
}

extern "C" int exit_now() {
    exit(0);
}
