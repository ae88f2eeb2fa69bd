// A box least-squares search of a light curve for transiting planets, with a block for each trial frequency.

constexpr int THREADS = 128;
constexpr int BINS = 512;

// The weights sum to one, and the weighted fluxes to zero.
struct __align__(16) Observation {
    double time;
    float flux, weight;
};

extern "C" __global__ void __launch_bounds__(THREADS)
transit_search(const Observation* __restrict__ curve, const double* __restrict__ frequencies,
               float* __restrict__ powers, float duty_at_one_day, float least_weight, int n) {
    __shared__ float s_flux[BINS], s_weight[BINS], s_best[THREADS / 32];
    const int t = threadIdx.x;
    const double frequency = frequencies[blockIdx.x];
#pragma unroll
    for (int k = 0; k < BINS; k += THREADS) s_flux[k + t] = s_weight[k + t] = 0.0f;
    __syncthreads();

    // Years of phase need double precision.
    for (int i = t; i < n; i += THREADS) {
        const Observation seen = curve[i];
        const double turns = seen.time * frequency;
        const int bin = (int)((turns - trunc(turns)) * BINS) & (BINS - 1);
        atomicAdd(&s_flux[bin], seen.weight * seen.flux);
        atomicAdd(&s_weight[bin], seen.weight);
    }
    __syncthreads();

    // By Kepler's third law, a transit's share of the orbit goes as the frequency to the power 2/3.
    const float duty = duty_at_one_day * cbrtf((float)(frequency * frequency));
    const int widest = min(max((int)(duty * BINS), 2), BINS / 4);
    float best = 0.0f;
    for (int start = t; start < BINS; start += THREADS) {
        float flux = 0.0f, weight = 0.0f;
        for (int k = 0; k < widest; ++k) {
            const int bin = (start + k) & (BINS - 1);
            flux += s_flux[bin];
            weight += s_weight[bin];
            if (flux < 0.0f && weight > least_weight) best = fmaxf(best, flux * flux / (weight * (1.0f - weight)));
        }
    }

#pragma unroll
    for (int bit = 16; bit > 0; bit >>= 1) best = fmaxf(best, __shfl_xor_sync(0xffffffff, best, bit));
    if ((t & 31) == 0) s_best[t >> 5] = best;
    __syncthreads();
    if (t == 0) {
#pragma unroll
        for (int warp = 1; warp < THREADS / 32; ++warp) best = fmaxf(best, s_best[warp]);
        powers[blockIdx.x] = sqrtf(best);
    }
}
