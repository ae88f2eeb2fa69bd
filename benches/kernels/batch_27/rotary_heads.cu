// Prepares a transformer's projected heads for attention: queries and keys are normalised and turned by their
// token's position, and values pass through. A warp takes one head of one token.

constexpr int HEAD_SIZE = 128;
constexpr int LANES = HEAD_SIZE / 4;
constexpr int HALF = LANES / 2;

// The cosines and sines of one position's angles.
struct Rotation {
    float4 cos[HALF], sin[HALF];
};

__device__ __forceinline__ float from_bf16(unsigned short bits) { return __uint_as_float((unsigned)bits << 16); }

__device__ __forceinline__ float4 widen(ushort4 packed) {
    return make_float4(from_bf16(packed.x), from_bf16(packed.y), from_bf16(packed.z), from_bf16(packed.w));
}

extern "C" __global__ void rotary_heads(const ushort4* __restrict__ projected,
                                        const ushort4* __restrict__ query_gains,
                                        const ushort4* __restrict__ key_gains, const int* __restrict__ positions,
                                        const Rotation* __restrict__ rotations, float4* __restrict__ prepared,
                                        int query_heads, int key_heads, float epsilon, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const int heads = query_heads + 2 * key_heads;
    const int slot = i / LANES, lane = threadIdx.x % LANES;
    const int token = slot / heads, head = slot % heads;
    const float4 v = widen(projected[i]);
    if (head >= query_heads + key_heads) {
        prepared[i] = v;
        return;
    }

    const float4 gains = widen((head < query_heads ? query_gains : key_gains)[lane]);
    float squares = v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
#pragma unroll
    for (int step = 16; step > 0; step >>= 1) squares += __shfl_xor_sync(~0u, squares, step);
    const float scale = rsqrtf(squares / HEAD_SIZE + epsilon);

    // Each number turns with the one half a head away.
    const Rotation& rotation = rotations[positions[token]];
    const float4 c = rotation.cos[lane % HALF], s = rotation.sin[lane % HALF];
    const float sign = lane < HALF ? -1.0f : 1.0f;
    auto turn = [&](float own, float cosine, float sine) {
        return own * cosine + sign * __shfl_xor_sync(~0u, own, HALF) * sine;
    };
    float4 out;
    out.x = turn(v.x * scale * gains.x, c.x, s.x);
    out.y = turn(v.y * scale * gains.y, c.y, s.y);
    out.z = turn(v.z * scale * gains.z, c.z, s.z);
    out.w = turn(v.w * scale * gains.w, c.w, s.w);
    prepared[i] = out;
}
