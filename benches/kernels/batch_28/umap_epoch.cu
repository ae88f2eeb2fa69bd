// One epoch of UMAP's layout. Each point is drawn to those of its neighbours whose edges are due, and pushed from random
// points.

constexpr int NEGATIVE_SAMPLES = 5;

struct __align__(8) Edge {
    int target;
    float rate;
};

__device__ __forceinline__ int random_below(unsigned long long& state, unsigned limit) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    const unsigned word = (unsigned)(((state >> 18) ^ state) >> 27);
    return __umulhi(__funnelshift_r(word, word, (unsigned)(state >> 59)), limit);
}

__device__ __forceinline__ float clip(float x) { return fminf(fmaxf(x, -4.0f), 4.0f); }

template <bool ATTRACT>
__device__ __forceinline__ void apply(float2 here, float2 other, float a, float b, float2& shift) {
    const float dx = here.x - other.x, dy = here.y - other.y;
    const float square = dx * dx + dy * dy;
    if (square > 0.0f) {
        const float power = a * powf(square, b);
        const float gain = ATTRACT ? -2.0f * b * power / (square * (1.0f + power))
                                   : 2.0f * b / ((0.001f + square) * (1.0f + power));
        shift.x += clip(gain * dx);
        shift.y += clip(gain * dy);
    }
}

// Points at a distance d have a similarity of 1 / (1 + a * d^(2 * b)).
extern "C" __global__ void umap_epoch(const float2* __restrict__ points, int count, const int* __restrict__ starts,
                                      const Edge* __restrict__ edges, float2* __restrict__ moved, float a, float b,
                                      float step, unsigned epoch) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const float2 here = points[i];
    float2 shift = make_float2(0.0f, 0.0f);

    unsigned long long state = ((unsigned long long)i << 32 | epoch) * 0x9e3779b97f4a7c15ull;
    const int end = starts[i + 1];
    for (int e = starts[i]; e < end; e++) {
        const Edge edge = edges[e];
        if (floorf((epoch + 1) * edge.rate) <= floorf(epoch * edge.rate)) continue;
        apply<true>(here, points[edge.target], a, b, shift);
        for (int n = 0; n < NEGATIVE_SAMPLES; n++) apply<false>(here, points[random_below(state, count)], a, b, shift);
    }
    moved[i] = make_float2(here.x + step * shift.x, here.y + step * shift.y);
}
