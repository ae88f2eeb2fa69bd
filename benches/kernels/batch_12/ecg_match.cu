// The time-warped distance from a template heartbeat to every window of an electrocardiogram.

constexpr int THREADS = 256;
constexpr int LENGTH = 96;
// How far the warping path may stray from the diagonal.
constexpr int RADIUS = 8;
constexpr int BAND = 2 * RADIUS + 1;

extern "C" __global__ void __launch_bounds__(THREADS)
ecg_match(const float* __restrict__ signal, const float* __restrict__ beat, float* __restrict__ distances,
          int windows) {
    __shared__ float s_beat[LENGTH];
    __shared__ float s_signal[THREADS + LENGTH - 1];
    const float infinity = __int_as_float(0x7f800000);
    const int t = threadIdx.x;
    const int first = blockIdx.x * THREADS;
    const int samples = min(THREADS, windows - first) + LENGTH - 1;
    for (int i = t; i < samples; i += THREADS) s_signal[i] = signal[first + i];
    if (t < LENGTH) s_beat[t] = beat[t];
    __syncthreads();

    if (first + t >= windows) return;
    const float* window = s_signal + t;
    float sum = 0.0f, squares = 0.0f;
#pragma unroll 8
    for (int i = 0; i < LENGTH; i++) sum += window[i];
    const float mean = sum / LENGTH;
#pragma unroll 8
    for (int i = 0; i < LENGTH; i++) squares += (window[i] - mean) * (window[i] - mean);
    const float scale = 1.0f / sqrtf(squares / LENGTH + 1e-6f);

    // Entry `k` of row `i` pairs sample `i` with the template's `i + k - RADIUS`.
    float costs[BAND];
#pragma unroll
    for (int k = 0; k < BAND; k++) costs[k] = k == RADIUS ? 0.0f : infinity;
    for (int i = 0; i < LENGTH; i++) {
        const float sample = (window[i] - mean) * scale;
        float left = infinity;
#pragma unroll
        for (int k = 0; k < BAND; k++) {
            const int j = i + k - RADIUS;
            const float above = k + 1 < BAND ? costs[k + 1] : infinity;
            if (j >= 0 && j < LENGTH) {
                const float difference = sample - s_beat[j];
                left = difference * difference + fminf(left, fminf(costs[k], above));
            } else {
                left = infinity;
            }
            costs[k] = left;
        }
    }
    distances[first + t] = sqrtf(costs[RADIUS]);
}
