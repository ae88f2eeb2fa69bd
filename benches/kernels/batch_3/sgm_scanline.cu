// Semi-global stereo matching's left-to-right path over census costs: a warp per row, four disparities per lane.
constexpr int LANES = 32, PER_LANE = 4;
constexpr unsigned UNREACHABLE = 1 << 16, FULL_MASK = 0xffffffffu;

static __device__ __forceinline__ unsigned warp_min(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(FULL_MASK, value);
#else
#pragma unroll
    for (int delta = 16; delta > 0; delta /= 2) value = min(value, __shfl_xor_sync(FULL_MASK, value, delta));
    return value;
#endif
}

extern "C" __global__ void sgm_scanline(const unsigned *__restrict__ left, const unsigned *__restrict__ right,
                                        const unsigned char *__restrict__ grey, uchar4 *__restrict__ out, int width,
                                        int height, unsigned small_penalty, unsigned large_penalty) {
    int y = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    if (y >= height) return;
    left += y * width;
    right += y * width;
    grey += y * width;

    unsigned costs[PER_LANE] = {}, window[PER_LANE] = {}, best = 0;
    int last_grey = grey[0];
    for (int x = 0; x < width; x++) {
#pragma unroll
        for (int i = PER_LANE - 1; i > 0; i--) window[i] = window[i - 1];
        int column = x - lane * PER_LANE;
        window[0] = column >= 0 ? right[column] : 0;
        unsigned jump = max(large_penalty / (1 + unsigned(abs(grey[x] - last_grey)) / 16), small_penalty);
        last_grey = grey[x];

        unsigned below = __shfl_up_sync(FULL_MASK, costs[PER_LANE - 1], 1);
        unsigned above = __shfl_down_sync(FULL_MASK, costs[0], 1);
        if (lane == 0) below = UNREACHABLE;
        if (lane == LANES - 1) above = UNREACHABLE;
        const unsigned previous[] = {below, costs[0], costs[1], costs[2], costs[3], above};
#pragma unroll
        for (int i = 0; i < PER_LANE; i++) {
            unsigned path = min(min(previous[i + 1], min(previous[i], previous[i + 2]) + small_penalty), best + jump);
            costs[i] = __popc(left[x] ^ window[i]) + path - best;
        }
        best = warp_min(min(min(costs[0], costs[1]), min(costs[2], costs[3])));
        out[(y * width + x) * LANES + lane] = make_uchar4(costs[0], costs[1], costs[2], costs[3]);
    }
}
