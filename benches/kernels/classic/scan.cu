// A prefix sum within each block of 256 threads, in two buffers of shared memory.

extern "C" __global__ void scan(const unsigned* __restrict__ input, unsigned* __restrict__ out) {
    __shared__ unsigned buffers[2][256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    buffers[0][t] = input[i];
    __syncthreads();
    int from = 0;
    for (int offset = 1; offset < 256; offset *= 2) {
        unsigned sum = buffers[from][t];
        if (t >= offset) sum += buffers[from][t - offset];
        from = 1 - from;
        buffers[from][t] = sum;
        __syncthreads();
    }
    out[i] = buffers[from][t];
}
