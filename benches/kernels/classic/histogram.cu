// A histogram of bytes, counted in shared memory first.

extern "C" __global__ void histogram(const unsigned char* __restrict__ bytes, unsigned* __restrict__ bins,
                                     int n) {
    __shared__ unsigned counts[256];
    int t = threadIdx.x;
    int stride = gridDim.x * 256;
    counts[t] = 0;
    __syncthreads();
#pragma unroll 4
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += stride) atomicAdd(&counts[bytes[i]], 1);
    __syncthreads();
    atomicAdd(&bins[t], counts[t]);
}
