// The multiresolution hash encoding of a neural distance field, with its gradient by position. A thread
// interpolates two features of one point on one level.

struct Level {
    float scale;
    unsigned resolution, first, entries;
};

__device__ __forceinline__ float2 from_halves(unsigned pair) {
    float2 wide;
    asm("{ .reg .f16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
        : "=f"(wide.x), "=f"(wide.y)
        : "r"(pair));
    return wide;
}

// Coarse levels have an entry for every vertex, and fine ones share entries.
__device__ __forceinline__ unsigned entry(const Level& level, unsigned x, unsigned y, unsigned z) {
    const unsigned side = level.resolution;
    const unsigned index = (unsigned long long)side * side * side <= level.entries
                               ? (z * side + y) * side + x
                               : x ^ (y * 2654435761u) ^ (z * 805459861u);
    return level.first + index % level.entries;
}

// Each level fills four planes of `encoded`: the features, and their slopes per cell along x, y and z.
extern "C" __global__ void hash_encoding(const float* __restrict__ points, const Level* __restrict__ levels,
                                         const unsigned* __restrict__ table, float2* __restrict__ encoded,
                                         int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Level level = levels[blockIdx.y];

    unsigned cell[3];
    float weight[3], slope[3];
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const float position = fmaf(points[3 * i + axis], level.scale, 0.5f);
        const float below = floorf(position), t = position - below;
        cell[axis] = (unsigned)below;
        weight[axis] = t * t * (3.0f - 2.0f * t);
        slope[axis] = 6.0f * t * (1.0f - t);
    }

    float2 sums[4] = {};
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        unsigned vertex[3];
        float w[3], d[3];
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            const int side = (corner >> axis) & 1;
            vertex[axis] = cell[axis] + side;
            w[axis] = side ? weight[axis] : 1.0f - weight[axis];
            d[axis] = side ? slope[axis] : -slope[axis];
        }
        const float2 features = from_halves(table[entry(level, vertex[0], vertex[1], vertex[2])]);
        const float shares[4] = {w[0] * w[1] * w[2], d[0] * w[1] * w[2], w[0] * d[1] * w[2], w[0] * w[1] * d[2]};
#pragma unroll
        for (int plane = 0; plane < 4; plane++) {
            sums[plane].x += shares[plane] * features.x;
            sums[plane].y += shares[plane] * features.y;
        }
    }
#pragma unroll
    for (int plane = 0; plane < 4; plane++) encoded[(4 * blockIdx.y + plane) * count + i] = sums[plane];
}
