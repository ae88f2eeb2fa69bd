// A sum for each block: a strided loop, then a tree in shared memory.

extern "C" __global__ void reduce(const float* __restrict__ input, float* __restrict__ out, int n) {
    __shared__ float sums[256];
    int t = threadIdx.x;
    int stride = gridDim.x * 256;
    float sum = 0.0f;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += stride) sum += input[i];
    sums[t] = sum;
    __syncthreads();
    for (int half = 128; half > 0; half /= 2) {
        if (t < half) sums[t] += sums[t + half];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = sums[0];
}
