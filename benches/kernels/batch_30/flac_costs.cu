// The size of a FLAC subframe under each candidate predictor. A block finds one predictor's residuals, and then the
// number of partitions for which their Rice codes are shortest.

constexpr int FRAME = 4096;
constexpr int MAX_ORDER = 12;
constexpr int THREADS = 256;
constexpr int WARPS = THREADS / 32;
// The partitions at the finest level, each of 32 samples.
constexpr int LEAVES = FRAME / 32;
constexpr int SAMPLE_BITS = 16;
constexpr int COEFFICIENT_BITS = 12;
constexpr unsigned FULL = 0xffffffffu;

struct Predictor {
    int order, shift;
    // For the oldest sample first.
    int coefficients[MAX_ORDER];
};

// About how many bits `count` numbers with this sum take, with their parameter.
__device__ __forceinline__ unsigned rice_bits(unsigned sum, unsigned count) {
    const int parameter = min(max(31 - __clz(sum / count), 0), 14);
    return 4 + count * (parameter + 1) + (sum >> parameter);
}

// Each choice is the number of bits, above four bits for the level of partitions.
extern "C" __global__ void __launch_bounds__(256)
    flac_costs(const short* __restrict__ frames, const Predictor* __restrict__ predictors, unsigned* __restrict__ choices) {
    __shared__ int samples[FRAME];
    __shared__ int coefficients[MAX_ORDER];
    // A binary heap of the partitions' sums, with its root at 1.
    __shared__ unsigned sums[2 * LEAVES];
    __shared__ unsigned costs[WARPS];
    const int t = threadIdx.x, warp = t / 32, lane = t % 32;
    const int task = blockIdx.y * gridDim.x + blockIdx.x;
    const int order = predictors[task].order, shift = predictors[task].shift;
    const short* frame = frames + blockIdx.y * FRAME;
#pragma unroll
    for (int i = 0; i < FRAME; i += THREADS) samples[i + t] = frame[i + t];
    if (t < order) coefficients[t] = predictors[task].coefficients[t];
    __syncthreads();

    for (int leaf = warp; leaf < LEAVES; leaf += WARPS) {
        const int i = 32 * leaf + lane;
        unsigned code = 0;
        if (i >= order) {
            int prediction = 0;
            for (int k = 0; k < order; k++) prediction += samples[i - order + k] * coefficients[k];
            const int residual = samples[i] - (prediction >> shift);
            code = (unsigned)residual << 1 ^ residual >> 31;
        }
        const unsigned sum = __reduce_add_sync(FULL, code);
        if (lane == 0) sums[LEAVES + leaf] = sum;
    }
    __syncthreads();
#pragma unroll
    for (int width = LEAVES / 2; width > 0; width >>= 1) {
        if (t < width) sums[width + t] = sums[2 * (width + t)] + sums[2 * (width + t) + 1];
        __syncthreads();
    }

    // Each warp prices one level. The first partition lacks the samples that start the predictor.
    unsigned bits = 0;
    for (int i = lane; i < 1 << warp; i += 32) bits += rice_bits(sums[(1 << warp) + i], (FRAME >> warp) - (i == 0 ? order : 0));
    bits = __reduce_add_sync(FULL, bits) + order * (SAMPLE_BITS + COEFFICIENT_BITS);
    if (lane == 0) costs[warp] = bits << 4 | warp;
    __syncthreads();
    if (t == 0) {
        unsigned best = costs[0];
#pragma unroll
        for (int w = 1; w < WARPS; w++) best = min(best, costs[w]);
        choices[task] = best;
    }
}
