// Calibrates radiocarbon ages, a block to each find: the mean and three quantiles of its calendar age.

// Years for each thread, of a window of 2,048.
constexpr int RUN = 8;
constexpr int WARPS = 8;

// A calibration curve's radiocarbon age in one calendar year.
struct __align__(8) Knot {
    float age, error;
};

struct Find {
    float age, error;
    // The share of its carbon that came from the sea, and the local offset of that.
    float marine_share, reservoir;
    int first_year;
};

// Student's t with six degrees of freedom, which forgives outliers.
__device__ float likelihood(const Find& find, Knot land, Knot sea) {
    auto mix = [&](float a, float b) { return a + find.marine_share * (b - a); };
    float miss = mix(find.age - land.age, find.age - sea.age - find.reservoir), error = mix(land.error, sea.error);
    float variance = find.error * find.error + error * error;
    float spread = 1.0f + miss * miss / (6.0f * variance);
    return 1.0f / (spread * spread * spread * sqrtf(spread * variance));
}

extern "C" __global__ void __launch_bounds__(32 * WARPS)
radiocarbon_dates(const Knot* __restrict__ land, const Knot* __restrict__ sea, const Find* __restrict__ finds,
                  float4* __restrict__ dates) {
    __shared__ float totals[WARPS], partial[WARPS][4];
    const float QUANTILES[3] = {0.025f, 0.5f, 0.975f};
    int t = threadIdx.x, warp = t / 32, lane = t % 32;
    const Find find = finds[blockIdx.x];
    int start = find.first_year + RUN * t;
    float weights[RUN], own = 0.0f;
#pragma unroll
    for (int i = 0; i < RUN; i++) own += weights[i] = likelihood(find, land[start + i], sea[start + i]);

    float through = own;
#pragma unroll
    for (int offset = 1; offset < 32; offset *= 2) {
        float lower = __shfl_up_sync(~0u, through, offset);
        if (lane >= offset) through += lower;
    }
    if (lane == 31) totals[warp] = through;
    __syncthreads();
    float before = through - own, total = 0.0f;
#pragma unroll
    for (int w = 0; w < WARPS; w++) {
        if (w == warp) before += total;
        total += totals[w];
    }

    // A quantile is the number of years that lie below it, with a fraction of the year that holds it.
    float sums[4] = {};
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        sums[0] += weights[i] * (RUN * t + i);
        float inverse = 1.0f / weights[i];
#pragma unroll
        for (int q = 0; q < 3; q++) sums[q + 1] += __saturatef((QUANTILES[q] * total - before) * inverse);
        before += weights[i];
    }
#pragma unroll
    for (int k = 0; k < 4; k++) {
#pragma unroll
        for (int offset = 16; offset > 0; offset /= 2) sums[k] += __shfl_xor_sync(~0u, sums[k], offset);
        if (lane == 0) partial[warp][k] = sums[k];
    }
    __syncthreads();

    if (t == 0) {
#pragma unroll
        for (int w = 1; w < WARPS; w++)
#pragma unroll
            for (int k = 0; k < 4; k++) sums[k] += partial[w][k];
        float first = find.first_year;
        dates[blockIdx.x] = make_float4(first + sums[0] / total, first + sums[1], first + sums[2], first + sums[3]);
    }
}
