// The sample entropy of each epoch of a sleep recording, at several time scales. A block takes an epoch.

constexpr int THREADS = 128, WARPS = THREADS / 32, LONGEST = 1024, SCALES = 4;

// Replaces two values with their sums over the block.
template <typename T> __device__ __forceinline__ void block_sums(T &a, T &b) {
    __shared__ T parts[2][WARPS];
#pragma unroll
    for (int d = 16; d > 0; d /= 2) {
        a += __shfl_xor_sync(~0u, a, d);
        b += __shfl_xor_sync(~0u, b, d);
    }
    if (threadIdx.x % 32 == 0) parts[0][threadIdx.x / 32] = a, parts[1][threadIdx.x / 32] = b;
    __syncthreads();
    a = b = 0;
#pragma unroll
    for (int w = 0; w < WARPS; w++) a += parts[0][w], b += parts[1][w];
}

extern "C" __global__ void __launch_bounds__(THREADS)
sleep_entropy(const short *__restrict__ samples, float *__restrict__ entropies, int length) {
    __shared__ int series[LONGEST];
    const int t = threadIdx.x;
    const short *epoch = samples + blockIdx.x * length;
    long long sum = 0, squares = 0;
    for (int i = t; i < length; i += THREADS) {
        const int x = epoch[i];
        sum += x;
        squares += x * x;
    }
    block_sums(sum, squares);
    const int deviation = (int)sqrt((double)((length * squares - sum * sum) / (length * length)));

    for (int scale = 1; scale <= SCALES; scale++) {
        // Sums stand for means, so the tolerance grows with the scale.
        const int n = length / scale, tolerance = deviation * scale / 5;
        for (int i = t; i < n; i += THREADS) {
            int total = 0;
            for (int j = 0; j < scale; j++) total += epoch[i * scale + j];
            series[i] = total;
        }
        __syncthreads();
        // The pairs of stretches that stay close for two samples, and for three.
        unsigned shorter = 0, longer = 0;
        for (int lag = t + 1; lag < n; lag += THREADS) {
            int streak = 0;
#pragma unroll 4
            for (int i = 0; i < n - lag; i++) {
                // A short match counts only if a third sample follows it.
                shorter += streak >= 2;
                streak = abs(series[i] - series[i + lag]) <= tolerance ? streak + 1 : 0;
                longer += streak >= 3;
            }
        }
        block_sums(shorter, longer);
        if (t == 0) entropies[blockIdx.x * SCALES + scale - 1] = logf((float)max(shorter, 1u) / (float)max(longer, 1u));
    }
}
