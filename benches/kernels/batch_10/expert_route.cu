// The gates of a mixture of experts: each token's best 8 of 256, from its best 4 groups of 8, by a warp.

constexpr int PER_LANE = 8, LANES_PER_GROUP = 4, GROUPS = 8, KEPT_GROUPS = 4, CHOSEN = 8;
constexpr unsigned FULL = 0xffffffffu;

__device__ __forceinline__ void insert(float& first, float& second, float value) {
    second = fmaxf(second, fminf(first, value));
    first = fmaxf(first, value);
}

__device__ __forceinline__ void load8(const float4* __restrict__ from, float (&to)[PER_LANE]) {
    float4 a = from[0], b = from[1];
    to[0] = a.x, to[1] = a.y, to[2] = a.z, to[3] = a.w;
    to[4] = b.x, to[5] = b.y, to[6] = b.z, to[7] = b.w;
}

extern "C" __global__ void expert_route(const float4* __restrict__ logits, const float4* __restrict__ biases,
                                        float4* __restrict__ gates, float scale, int tokens) {
    const float LOWEST = __int_as_float(0xff800000);
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= tokens * 32) return;
    int lane = threadIdx.x % 32, group = lane / LANES_PER_GROUP;
    float logit[PER_LANE], score[PER_LANE];
    load8(logits + 2 * i, logit);
    load8(biases + 2 * lane, score);

    // A group's merit is the sum of its two best scores.
    float first = LOWEST, second = LOWEST;
#pragma unroll
    for (int k = 0; k < PER_LANE; k++) {
        score[k] += logit[k];
        insert(first, second, score[k]);
    }
#pragma unroll
    for (int bit = 1; bit < LANES_PER_GROUP; bit *= 2) {
        float a = __shfl_xor_sync(FULL, first, bit), b = __shfl_xor_sync(FULL, second, bit);
        insert(first, second, a);
        insert(first, second, b);
    }
    float merit = first + second;
    int ahead = 0;
#pragma unroll
    for (int other = 0; other < GROUPS; other++) {
        float theirs = __shfl_sync(FULL, merit, other * LANES_PER_GROUP);
        ahead += theirs > merit || (theirs == merit && other < group);
    }
    if (ahead >= KEPT_GROUPS) {
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) score[k] = LOWEST;
    }

    // Of equal scores, the lowest expert's wins.
    unsigned chosen = 0;
    for (int round = 0; round < CHOSEN; round++) {
        int slot = 0;
        float best = LOWEST;
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) {
            if (!(chosen >> k & 1) && score[k] > best) slot = k, best = score[k];
        }
        float top = best;
#pragma unroll
        for (int bit = 16; bit > 0; bit /= 2) top = fmaxf(top, __shfl_xor_sync(FULL, top, bit));
        if (__ffs(__ballot_sync(FULL, best == top)) - 1 == lane) chosen |= 1u << slot;
    }

    float w[PER_LANE], total = 0.0f;
#pragma unroll
    for (int k = 0; k < PER_LANE; k++) {
        w[k] = chosen >> k & 1 ? 1.0f / (1.0f + expf(-logit[k])) : 0.0f;
        total += w[k];
    }
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) total += __shfl_xor_sync(FULL, total, bit);
    float factor = scale / total;
    gates[2 * i] = make_float4(w[0] * factor, w[1] * factor, w[2] * factor, w[3] * factor);
    gates[2 * i + 1] = make_float4(w[4] * factor, w[5] * factor, w[6] * factor, w[7] * factor);
}
