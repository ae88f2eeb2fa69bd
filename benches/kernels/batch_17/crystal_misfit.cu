// The misorientation between neighbouring pixels in an electron backscatter map of a cubic metal.

// Between these angles in degrees, a neighbour fades from the same grain to another.
constexpr float SAME_GRAIN = 4.0f, OTHER_GRAIN = 6.0f;
constexpr float R = 0.70710678f, DEGREES = 57.29577951f;

// The rotations that map a cube onto itself.
__device__ constexpr float SYMMETRIES[24][4] = {
    {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1},
    {.5f, .5f, .5f, .5f}, {.5f, .5f, .5f, -.5f}, {.5f, .5f, -.5f, .5f}, {.5f, .5f, -.5f, -.5f},
    {.5f, -.5f, .5f, .5f}, {.5f, -.5f, .5f, -.5f}, {.5f, -.5f, -.5f, .5f}, {.5f, -.5f, -.5f, -.5f},
    {R, R, 0, 0}, {R, -R, 0, 0}, {R, 0, R, 0}, {R, 0, -R, 0},
    {R, 0, 0, R}, {R, 0, 0, -R}, {0, R, R, 0}, {0, R, -R, 0},
    {0, R, 0, R}, {0, R, 0, -R}, {0, 0, R, R}, {0, 0, R, -R},
};

// The least angle in degrees between two crystals. A quaternion's real part is its `x`.
__device__ __forceinline__ float misorientation(float4 p, float4 q) {
    float turn[4] = {
        p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w,
        p.x * q.y - p.y * q.x - p.z * q.w + p.w * q.z,
        p.x * q.z + p.y * q.w - p.z * q.x - p.w * q.y,
        p.x * q.w - p.y * q.z + p.z * q.y - p.w * q.x,
    };
    float cosine = 0.0f, nearest[4] = {1, 0, 0, 0};
#pragma unroll
    for (int s = 0; s < 24; s++) {
        float dot = turn[0] * SYMMETRIES[s][0] + turn[1] * SYMMETRIES[s][1] + turn[2] * SYMMETRIES[s][2] +
                    turn[3] * SYMMETRIES[s][3];
        if (fabsf(dot) > fabsf(cosine)) {
            cosine = dot;
#pragma unroll
            for (int k = 0; k < 4; k++) nearest[k] = SYMMETRIES[s][k];
        }
    }
    // At small angles the chord keeps more digits than the cosine.
    float sign = copysignf(1.0f, cosine), square = 0.0f;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        float gap = turn[k] - sign * nearest[k];
        square += gap * gap;
    }
    return 4.0f * DEGREES * asinf(0.5f * sqrtf(square));
}

// Gives each pixel its mean angle to the neighbours in its grain, and its greatest angle to any.
extern "C" __global__ void crystal_misfit(const float4* __restrict__ map, float2* __restrict__ misfits,
                                          int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float4 own = map[y * width + x];
    float total = 0.0f, weights = 0.0f, sharpest = 0.0f;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            int column = x + dx, row = y + dy;
            if ((dx == 0 && dy == 0) || column < 0 || column >= width || row < 0 || row >= height) continue;
            float angle = misorientation(own, map[row * width + column]);
            float weight = __saturatef((OTHER_GRAIN - angle) / (OTHER_GRAIN - SAME_GRAIN));
            total += weight * angle;
            weights += weight;
            sharpest = fmaxf(sharpest, angle);
        }
    }
    misfits[y * width + x] = make_float2(total / fmaxf(weights, 1.0f), sharpest);
}
