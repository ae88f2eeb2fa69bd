// Soft-decision Viterbi decoding of the rate 1/2, 64-state code: a warp to a frame, a lane to a butterfly.

constexpr int STEPS = 256, WARPS = 4;
constexpr unsigned TAPS_A = 0171, TAPS_B = 0133, ONE = 15, UNREACHED = 1000, FULL_MASK = 0xffffffff;

extern "C" __global__ void viterbi_k7(const uchar2 *__restrict__ frames, int count,
                                      unsigned *__restrict__ decoded) {
    __shared__ unsigned decisions[WARPS][STEPS][2];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int frame = blockIdx.x * WARPS + warp;
    if (frame >= count) return;
    const uchar2 *symbols = frames + frame * STEPS;

    unsigned expected_a = (__popc(2 * lane & TAPS_A) & 1) * ONE;
    unsigned expected_b = (__popc(2 * lane & TAPS_B) & 1) * ONE;
    unsigned low = lane == 0 ? 0 : UNREACHED, high = UNREACHED;
    int half = (lane & 1) * 16;
#pragma unroll 4
    for (int step = 0; step < STEPS; step++) {
        uchar2 symbol = symbols[step];
        unsigned straight = (symbol.x ^ expected_a) + (symbol.y ^ expected_b);
        unsigned crossed = 2 * ONE - straight;
        unsigned even0 = low + straight, even1 = high + crossed;
        unsigned odd0 = low + crossed, odd1 = high + straight;
        unsigned survivors = min(even0, even1) | min(odd0, odd1) << 16;
        unsigned even = __ballot_sync(FULL_MASK, even1 < even0), odd = __ballot_sync(FULL_MASK, odd1 < odd0);
        if (lane == 0) {
            decisions[warp][step][0] = even;
            decisions[warp][step][1] = odd;
        }
        low = __shfl_sync(FULL_MASK, survivors, lane / 2) >> half & 0xffff;
        high = __shfl_sync(FULL_MASK, survivors, 16 + lane / 2) >> half & 0xffff;
    }

    if (lane == 0) {
        unsigned state = 0;
        for (int w = STEPS / 32 - 1; w >= 0; w--) {
            unsigned bits = 0;
#pragma unroll
            for (int k = 31; k >= 0; k--) {
                bits = bits << 1 | (state & 1);
                unsigned chosen = decisions[warp][32 * w + k][state & 1];
                state = state >> 1 | (chosen >> (state >> 1) & 1) << 5;
            }
            decoded[frame * (STEPS / 32) + w] = bits;
        }
    }
}
