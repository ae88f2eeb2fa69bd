// The pitch of speech by the YIN method, a block to each frame and a thread to each lag.

constexpr float RATE = 16000.0f;
constexpr int HOP = 160, WINDOW = 400, LAGS = 256;
// The period of the highest voice.
constexpr int SHORTEST = 32;
// A dip counts if it is below this percentage of the mean difference so far.
constexpr int THRESHOLD = 15;

// Gives each frame its pitch in hertz and its clarity in percent, or zeros if it has no voice.
extern "C" __global__ void __launch_bounds__(LAGS)
voice_pitch(const short* __restrict__ samples, float2* __restrict__ pitches) {
    __shared__ int frame[WINDOW + LAGS];
    __shared__ unsigned differences[LAGS];
    __shared__ unsigned long long warp_totals[LAGS / 32];
    __shared__ int period;
    int lag = threadIdx.x, lane = lag % 32, warp = lag / 32;
    // With 11 bits, a window's squares fit in a word.
    for (int i = lag; i < WINDOW + LAGS; i += LAGS) frame[i] = samples[blockIdx.x * HOP + i] >> 5;
    if (lag == 0) period = LAGS;
    __syncthreads();

    unsigned difference = 0;
#pragma unroll 16
    for (int i = 0; i < WINDOW; i++) {
        int gap = frame[i] - frame[i + lag];
        difference += gap * gap;
    }
    differences[lag] = difference;
    unsigned long long running = difference;
#pragma unroll
    for (int offset = 1; offset < 32; offset <<= 1) {
        unsigned long long earlier = __shfl_up_sync(~0u, running, offset);
        if (lane >= offset) running += earlier;
    }
    if (lane == 31) warp_totals[warp] = running;
    __syncthreads();
    for (int w = 0; w < warp; w++) running += warp_totals[w];

    unsigned long long weighted = (unsigned long long)difference * lag;
    unsigned before = 0, after = 0;
    if (lag >= SHORTEST && lag < LAGS - 1) {
        before = differences[lag - 1];
        after = differences[lag + 1];
        if (before > difference && after >= difference && 100 * weighted < THRESHOLD * running) atomicMin(&period, lag);
    }
    __syncthreads();

    if (lag == period) {
        // The least of the parabola through the three.
        float fall = before - difference, rise = after - difference;
        float vertex = 0.5f * (fall - rise) / (fall + rise);
        pitches[blockIdx.x] = make_float2(RATE / (lag + vertex), 100.0f * (1.0f - (float)weighted / (float)running));
    } else if (lag == 0 && period == LAGS) {
        pitches[blockIdx.x] = make_float2(0.0f, 0.0f);
    }
}
