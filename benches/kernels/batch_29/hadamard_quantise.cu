// Quantises a language model's activations to MXFP4. Each group of 32 is first rotated by a Hadamard matrix with random
// signs, which spreads its outliers. Four lanes share a group.

constexpr int PER_LANE = 8;
constexpr unsigned FULL = 0xffffffffu;
// One over the square root of a group's size.
constexpr float GAIN = 0.17677669f;

// A warp's eight groups.
struct Tile {
    unsigned codes[32];
    unsigned char exponents[8];
};

// E2M1 has the sizes 0, 0.5, 1, 1.5, 2, 3, 4 and 6.
__device__ __forceinline__ unsigned encode(float x) {
    const float a = fabsf(x);
    const unsigned size = (a > 0.25f) + (a > 0.75f) + (a > 1.25f) + (a > 1.75f) + (a > 2.5f) + (a > 3.5f) + (a > 5.0f);
    return size | (__float_as_uint(x) >> 31) << 3;
}

extern "C" __global__ void hadamard_quantise(const uint4* __restrict__ activations, Tile* __restrict__ tiles, int count,
                                             unsigned signs) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >> 5 >= count) return;
    const int lane = threadIdx.x & 31;
    const uint4 input = activations[i];
    const unsigned pairs[4] = {input.x, input.y, input.z, input.w};
    const unsigned flips = signs >> 8 * (lane & 3);
    float values[PER_LANE];
#pragma unroll
    for (int k = 0; k < PER_LANE; k++) {
        const float x = __uint_as_float(k & 1 ? pairs[k / 2] & 0xffff0000u : pairs[k / 2] << 16);
        values[k] = flips >> k & 1 ? -x : x;
    }

#pragma unroll
    for (int half = 1; half < PER_LANE; half *= 2) {
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) {
            if (k & half) continue;
            const float a = values[k], b = values[k + half];
            values[k] = a + b;
            values[k + half] = a - b;
        }
    }
#pragma unroll
    for (int distance = 1; distance < 4; distance *= 2) {
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) {
            const float other = __shfl_xor_sync(FULL, values[k], distance);
            values[k] = lane & distance ? other - values[k] : other + values[k];
        }
    }

    float peak = 0.0f;
#pragma unroll
    for (int k = 0; k < PER_LANE; k++) peak = fmaxf(peak, fabsf(values[k]));
    peak = fmaxf(peak, __shfl_xor_sync(FULL, peak, 1));
    peak = fmaxf(peak, __shfl_xor_sync(FULL, peak, 2));
    // The power of two that brings the peak to between 4 and 8.
    const int exponent = max((__float_as_int(peak * GAIN) >> 23) - 2, 0);
    const float scale = GAIN * __int_as_float((254 - exponent) << 23);

    unsigned word = 0;
#pragma unroll
    for (int k = 0; k < PER_LANE; k++) word |= encode(values[k] * scale) << 4 * k;
    Tile& tile = tiles[i >> 5];
    tile.codes[lane] = word;
    if ((lane & 3) == 0) tile.exponents[lane >> 2] = exponent;
}
