// `host CUBIN KERNEL` launches one thread of the kernel, with room for one number and the seed 21.

#include <cstdio>

int main(int, char** arguments) {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    unsigned *out, seed = 21;
    void* parameters[] = {&out, &seed};
    bool failed = cudaMalloc(&out, sizeof *out) ||
                  cudaLibraryLoadFromFile(&library, arguments[1], nullptr, nullptr, 0, nullptr, nullptr, 0) ||
                  cudaLibraryGetKernel(&kernel, library, arguments[2]) ||
                  cudaLaunchKernel((void*)kernel, 1, 1, parameters, 0, nullptr) || cudaDeviceSynchronize();
    if (failed) fprintf(stderr, "%s\n", cudaGetErrorString(cudaGetLastError()));
    return failed;
}
