// The correlators of a software GPS receiver. A block takes a millisecond of one satellite's signal, removes
// the carrier, and sums it against five shifted copies of the satellite's code.

typedef unsigned long long u64;

constexpr int THREADS = 256;
constexpr int CHIPS = 1023;
constexpr int PHASES = 64;
constexpr int TAPS = 5;

// Code phases are in chips with 32 bits of fraction, and carrier phases in 2^-32 turns.
struct Epoch {
    u64 code_phase, code_step;
    unsigned carrier_phase, carrier_step;
    int first_sample, samples, satellite;
    unsigned tap_spacing;
};

extern "C" __global__ void __launch_bounds__(THREADS)
gnss_correlate(const char2* __restrict__ signal, const Epoch* __restrict__ epochs,
               const unsigned* __restrict__ codes, const char2* __restrict__ carrier, int* __restrict__ sums) {
    __shared__ int code[CHIPS];
    __shared__ int2 wave[PHASES];
    int t = threadIdx.x;
    Epoch epoch = epochs[blockIdx.x];
    for (int chip = t; chip < CHIPS; chip += THREADS) {
        code[chip] = (codes[epoch.satellite * 32 + (chip >> 5)] >> (chip & 31)) & 1 ? -1 : 1;
    }
    if (t < PHASES) wave[t] = make_int2(carrier[t].x, carrier[t].y);
    __syncthreads();

    const char2* window = signal + epoch.first_sample;
    int2 taps[TAPS] = {};
    for (int n = t; n < epoch.samples; n += THREADS) {
        char2 sample = window[n];
        int2 w = wave[(epoch.carrier_phase + epoch.carrier_step * n) >> 26];
        int in_phase = sample.x * w.x + sample.y * w.y;
        int quadrature = sample.y * w.x - sample.x * w.y;
        u64 earliest = epoch.code_phase + epoch.code_step * (unsigned)n;
#pragma unroll
        for (int k = 0; k < TAPS; k++) {
            u64 phase = earliest + (u64)k * epoch.tap_spacing;
            int chip = code[(unsigned)(phase >> 32) % CHIPS];
            taps[k].x += chip * in_phase;
            taps[k].y += chip * quadrature;
        }
    }

    int* totals = sums + blockIdx.x * TAPS * 2;
#pragma unroll
    for (int k = 0; k < TAPS; k++) {
        int in_phase = __reduce_add_sync(~0u, taps[k].x);
        int quadrature = __reduce_add_sync(~0u, taps[k].y);
        if ((t & 31) == 0) {
            atomicAdd(totals + 2 * k, in_phase);
            atomicAdd(totals + 2 * k + 1, quadrature);
        }
    }
}
