// The eye diagram of each lane of a serial link, from an oscilloscope's capture after equalisation.

constexpr int THREADS = 256;
constexpr int BURST = 16;
constexpr int TAPS = 7;
constexpr int LEVELS = 64;
constexpr int PHASES = 64;

struct __align__(16) Burst {
    signed char samples[BURST];
};

struct Receiver {
    // The feed-forward equaliser, in 256ths.
    int taps[TAPS];
    // The recovered clock at the first sample, and its advance with each. It wraps once a symbol.
    unsigned phase, advance;
};

extern "C" __global__ void __launch_bounds__(THREADS)
eye_diagrams(const Burst* __restrict__ captures, const Receiver* __restrict__ receivers, unsigned* __restrict__ eyes,
             int bursts) {
    __shared__ unsigned hits[LEVELS * PHASES];
    int lane = blockIdx.y, t = threadIdx.x;
    const Burst* capture = captures + lane * bursts;
    const Receiver receiver = receivers[lane];
    for (int bin = t; bin < LEVELS * PHASES; bin += THREADS) hits[bin] = 0;
    __syncthreads();

    for (int burst = blockIdx.x * THREADS + t; burst < bursts - 1; burst += gridDim.x * THREADS) {
        const Burst here = capture[burst], next = capture[burst + 1];
        unsigned clock = receiver.phase + receiver.advance * (burst * BURST);
#pragma unroll
        for (int i = 0; i < BURST; i++) {
            int voltage = 0;
#pragma unroll
            for (int k = 0; k < TAPS; k++)
                voltage += (i + k < BURST ? here : next).samples[(i + k) % BURST] * receiver.taps[k];
            int level = min(max((voltage >> 10) + LEVELS / 2, 0), LEVELS - 1);
            atomicAdd(&hits[level * PHASES + (clock >> 26)], 1u);
            clock += receiver.advance;
        }
    }
    __syncthreads();

    for (int bin = t; bin < LEVELS * PHASES; bin += THREADS)
        if (hits[bin] > 0) atomicAdd(&eyes[lane * LEVELS * PHASES + bin], hits[bin]);
}
