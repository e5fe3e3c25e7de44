// What a CUDA call costs on the simulator, against a plain message to another process and its
// answer, or a memcpy.
//
//     ./cudalab run bench/calls/calls.cu
#include <chrono>
#include <cstdio>
#include <cstring>
#include <sys/socket.h>
#include <unistd.h>
#include <vector>

enum { CALLS = 20000, LARGE_BYTES = 64 << 20, LARGE_COPIES = 8 };

__global__ void increment(int *values) {
    values[threadIdx.x]++;
}

template <typename Call> double microseconds_for(int count, Call call) {
    call();
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; i++)
        call();
    std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    return time.count() / count;
}

static double round_trip() {
    int ends[2];
    char byte = 0;
    socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends);
    if (fork() == 0) {
        close(ends[0]);
        while (recv(ends[1], &byte, 1, 0) == 1)
            send(ends[1], &byte, 1, 0);
        _exit(0);
    }
    return microseconds_for(CALLS, [&] {
        send(ends[0], &byte, 1, 0);
        recv(ends[0], &byte, 1, 0);
    });
}

static void show(const char *name, double time, double least) {
    printf("%-32s %10.1f %8.1f\n", name, time, time / least);
}

static void time_small_calls() {
    int *device, *managed, *scratch, host[32] = {};
    cudaMalloc(&device, sizeof host);
    cudaMallocManaged(&managed, sizeof host);
    double least = round_trip();
    auto time = [&](const char *name, auto call) {
        show(name, microseconds_for(CALLS, call), least);
    };
    show("a round trip", least, least);
    time("upload 128 bytes",
         [&] { cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice); });
    time("launch one warp", [&] { increment<<<1, 32>>>(device); });
    time("download 128 bytes", [&] { cudaMemcpy(host, device, sizeof host, cudaMemcpyDefault); });
    time("allocate and free", [&] { cudaMalloc(&scratch, 4096), cudaFree(scratch); });
    time("launch on managed memory, wait", [&] {
        increment<<<1, 32>>>(managed);
        cudaDeviceSynchronize();
    });
}

static void time_large_copies() {
    std::vector<char> host(LARGE_BYTES), other(LARGE_BYTES);
    void *device;
    cudaMalloc(&device, LARGE_BYTES);
    auto time = [&](void *to, void *from) {
        return microseconds_for(LARGE_COPIES,
                                [&] { cudaMemcpy(to, from, LARGE_BYTES, cudaMemcpyDefault); });
    };
    double least =
        microseconds_for(LARGE_COPIES, [&] { memcpy(other.data(), host.data(), LARGE_BYTES); });
    show("memcpy 64 MiB", least, least);
    show("upload 64 MiB", time(device, host.data()), least);
    show("download 64 MiB", time(host.data(), device), least);
}

int main() {
    printf("%-32s %10s %8s\n", "", "us", "ratio");
    time_small_calls();
    time_large_copies();
    return cudaDeviceReset() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
