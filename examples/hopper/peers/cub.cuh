// Times CUB as src/bench.rs times our kernels, and prints a name and milliseconds a line.

#include <algorithm>
#include <cstdio>
#include <cub/cub.cuh>
#include <random>
#include <unistd.h>
#include <vector>

template <typename F> void report(const char *name, F call) {
    size_t bytes = 0;
    void *work = nullptr;
    call(work, bytes);
    cudaMalloc(&work, bytes);
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    sleep(1);
    for (int i = 0; i < 5; i++) call(work, bytes);
    float times[5];
    for (float &time : times) {
        cudaEventRecord(start);
        for (int i = 0; i < 10; i++) call(work, bytes);
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&time, start, end);
    }
    std::sort(times, times + 5);
    printf("%s %f\n", name, times[2] / 10);
}

int main() {
    const int count = 1 << 28;
    std::vector<unsigned> values(count);
    std::generate(values.begin(), values.end(), std::mt19937(5));
    unsigned *input, *output;
    cudaMalloc(&input, 4ull * count);
    cudaMalloc(&output, 4ull * count);
    cudaMemcpy(input, values.data(), 4ull * count, cudaMemcpyHostToDevice);
    report("sum", [&](void *work, size_t &bytes) { cub::DeviceReduce::Sum(work, bytes, input, output, count); });
    report("prefix-sum", [&](void *work, size_t &bytes) { cub::DeviceScan::InclusiveSum(work, bytes, input, output, count); });
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
