// Gillespie's exact simulation of Vilar's circadian clock. A thread takes a cell, and a block a set of rates, for which it
// counts how much activator the cells have at each of a few times.

constexpr int REACTIONS = 16, SAMPLES = 8, BINS = 64, BIN_WIDTH = 16;

enum Species { GENE_A, BOUND_GENE_A, GENE_R, BOUND_GENE_R, MESSENGER_A, MESSENGER_R, ACTIVATOR, REPRESSOR, COMPLEX, SPECIES };

__device__ const signed char CHANGES[REACTIONS][SPECIES] = {
    {-1, 1, 0, 0, 0, 0, -1, 0, 0},
    {1, -1, 0, 0, 0, 0, 1, 0, 0},
    {0, 0, -1, 1, 0, 0, -1, 0, 0},
    {0, 0, 1, -1, 0, 0, 1, 0, 0},
    {0, 0, 0, 0, 1, 0, 0, 0, 0},
    {0, 0, 0, 0, 1, 0, 0, 0, 0},
    {0, 0, 0, 0, 0, 1, 0, 0, 0},
    {0, 0, 0, 0, 0, 1, 0, 0, 0},
    {0, 0, 0, 0, 0, 0, 1, 0, 0},
    {0, 0, 0, 0, 0, 0, 0, 1, 0},
    {0, 0, 0, 0, 0, 0, -1, -1, 1},
    {0, 0, 0, 0, 0, 0, 0, 1, -1},
    {0, 0, 0, 0, 0, 0, -1, 0, 0},
    {0, 0, 0, 0, 0, 0, 0, -1, 0},
    {0, 0, 0, 0, -1, 0, 0, 0, 0},
    {0, 0, 0, 0, 0, -1, 0, 0, 0},
};

// Two numbers above zero and up to one.
__device__ __forceinline__ float2 random_pair(unsigned long long& state) {
    state += 0x9e3779b97f4a7c15ull;
    unsigned long long z = (state ^ state >> 30) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ z >> 27) * 0x94d049bb133111ebull;
    const unsigned high = z >> 32, low = z ^ z >> 31;
    return make_float2(((high >> 8) + 1) * 0x1p-24f, ((low >> 8) + 1) * 0x1p-24f);
}

extern "C" __global__ void circadian_cells(const float* __restrict__ all_rates, unsigned* __restrict__ histograms,
                                           float interval, unsigned seed) {
    constexpr int FIRST[REACTIONS] = {GENE_A,    BOUND_GENE_A, GENE_R,      BOUND_GENE_R, GENE_A,    BOUND_GENE_A,
                                      GENE_R,    BOUND_GENE_R, MESSENGER_A, MESSENGER_R,  ACTIVATOR, COMPLEX,
                                      ACTIVATOR, REPRESSOR,    MESSENGER_A, MESSENGER_R};
    constexpr int SECOND[REACTIONS] = {ACTIVATOR, -1, ACTIVATOR, -1, -1, -1, -1, -1, -1, -1, REPRESSOR, -1, -1, -1, -1, -1};
    float rates[REACTIONS];
#pragma unroll
    for (int r = 0; r < REACTIONS; r++) rates[r] = all_rates[blockIdx.x * REACTIONS + r];
    unsigned long long state = (unsigned long long)seed << 32 | (blockIdx.x * blockDim.x + threadIdx.x);
    int counts[SPECIES] = {};
    counts[GENE_A] = counts[GENE_R] = 1;

    for (int sample = 0; sample < SAMPLES; sample++) {
        float time = 0.0f;
        while (true) {
            float total = 0.0f, thresholds[REACTIONS];
#pragma unroll
            for (int r = 0; r < REACTIONS; r++) {
                const int ways = counts[FIRST[r]] * (SECOND[r] < 0 ? 1 : counts[SECOND[r]]);
                thresholds[r] = total = fmaf(rates[r], (float)ways, total);
            }
            const float2 random = random_pair(state);
            time -= logf(random.x) / total;
            if (time >= interval) break;
            int chosen = 0;
#pragma unroll
            for (int r = 0; r < REACTIONS; r++) chosen += thresholds[r] < random.y * total;
#pragma unroll
            for (int s = 0; s < SPECIES; s++) counts[s] += CHANGES[chosen][s];
        }
        const int bin = min(counts[ACTIVATOR] / BIN_WIDTH, BINS - 1);
        atomicAdd(&histograms[(blockIdx.x * SAMPLES + sample) * BINS + bin], 1);
    }
}
