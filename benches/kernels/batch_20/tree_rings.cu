// Dates timbers by Baillie and Pilcher's t against a master chronology, a block to each timber.

constexpr int THREADS = 256;
constexpr int YEARS = 2048;
constexpr int MOST_RINGS = 256;
constexpr int DATES = YEARS - MOST_RINGS;
// The years over which a tree's own trend is taken.
constexpr int SPAN = 5;

__device__ __forceinline__ float block_sum(float value, float* partial) {
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) value += __shfl_xor_sync(0xffffffffu, value, bit);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    float total = 0.0f;
#pragma unroll
    for (int warp = 0; warp < THREADS / 32; warp++) total += partial[warp];
    return total;
}

extern "C" __global__ void __launch_bounds__(THREADS)
tree_rings(const float* __restrict__ master, const int* __restrict__ starts,
           const unsigned short* __restrict__ widths, float* __restrict__ scores) {
    __shared__ float chronology[YEARS], sample[MOST_RINGS], partial[2][THREADS / 32];
    int timber = blockIdx.x, t = threadIdx.x;
    int first = starts[timber], rings = starts[timber + 1] - first - (SPAN - 1);
    float n = rings;

#pragma unroll
    for (int k = 0; k < YEARS / THREADS; k++) chronology[k * THREADS + t] = master[k * THREADS + t];
    // The logarithm of the middle ring's width over the mean.
    float index = 0.0f;
    if (t < rings) {
        int total = 0;
#pragma unroll
        for (int k = 0; k < SPAN; k++) total += widths[first + t + k];
        index = logf((float)SPAN * widths[first + t + SPAN / 2] / total);
    }
    float mean = block_sum(index, partial[0]) / n;
    float anomaly = t < rings ? index - mean : 0.0f;
    sample[t] = anomaly;
    float variation = block_sum(anomaly * anomaly, partial[1]);

    for (int date = t; date < DATES; date += THREADS) {
        float sum = 0.0f, squares = 0.0f, products = 0.0f;
#pragma unroll 4
        for (int k = 0; k < rings; k++) {
            float theirs = chronology[date + k];
            sum += theirs;
            squares += theirs * theirs;
            products += theirs * sample[k];
        }
        float r = products / sqrtf(variation * (squares - sum * sum / n));
        scores[timber * DATES + date] = r * sqrtf((n - 2.0f) / (1.0f - r * r));
    }
}
