// The log-mel filter bank features of speech, a block to a frame, by an FFT in shared memory.

constexpr int STAGES = 9;
constexpr int POINTS = 1 << STAGES;
constexpr int HOP = 160;
constexpr float EMPHASIS = 0.97f;
constexpr float FLOOR = 1e-3f;

// A triangular filter: the bins that it covers, and where its weights start.
struct Filter {
    int first_bin, bins, first_weight;
};

extern "C" __global__ void __launch_bounds__(POINTS / 2)
mel_spectrum(const short* __restrict__ audio, const float* __restrict__ window,
             const float2* __restrict__ twiddles, const Filter* __restrict__ filters,
             const float* __restrict__ weights, float* __restrict__ features, int window_length, int bands) {
    __shared__ float2 spectrum[POINTS];
    __shared__ float power[POINTS / 2];
    int frame = blockIdx.x, t = threadIdx.x;
    const short* samples = audio + frame * HOP;
#pragma unroll
    for (int part = 0; part < 2; part++) {
        int i = t + part * (POINTS / 2);
        float re = 0.0f;
        if (i < window_length) {
            re = window[i] * (samples[i] / 32768.0f - EMPHASIS * (samples[max(i - 1, 0)] / 32768.0f));
        }
        spectrum[__brev(i) >> (32 - STAGES)] = make_float2(re, 0.0f);
    }
    __syncthreads();

#pragma unroll
    for (int stage = 0; stage < STAGES; stage++) {
        int half = 1 << stage, k = t & (half - 1);
        int low = 2 * (t - k) + k, high = low + half;
        float2 even = spectrum[low], x = spectrum[high], w = twiddles[k << (STAGES - 1 - stage)];
        float2 odd = make_float2(x.x * w.x - x.y * w.y, x.x * w.y + x.y * w.x);
        spectrum[low] = make_float2(even.x + odd.x, even.y + odd.y);
        spectrum[high] = make_float2(even.x - odd.x, even.y - odd.y);
        __syncthreads();
    }

    float2 bin = spectrum[t];
    power[t] = bin.x * bin.x + bin.y * bin.y;
    __syncthreads();

    if (t < bands) {
        Filter filter = filters[t];
        float energy = 0.0f;
        for (int k = 0; k < filter.bins; k++) {
            energy += weights[filter.first_weight + k] * power[filter.first_bin + k];
        }
        features[frame * bands + t] = logf(energy + FLOOR);
    }
}
