// Temporal anti-aliasing: each pixel reprojects the last frame with a Catmull-Rom filter, clips it to the colours around
// it, and blends it in.

constexpr float SPREAD = 1.25f;

__device__ __forceinline__ void to_ycocg(float r, float g, float b, float out[3]) {
    out[0] = 0.25f * r + 0.5f * g + 0.25f * b;
    out[1] = 0.5f * (r - b);
    out[2] = 0.5f * g - 0.25f * (r + b);
}

__device__ __forceinline__ void catmull_rom(float t, float w[4]) {
    w[0] = t * (-0.5f + t * (1.0f - 0.5f * t));
    w[1] = 1.0f + t * t * (-2.5f + 1.5f * t);
    w[2] = t * (0.5f + t * (2.0f - 1.5f * t));
    w[3] = t * t * (-0.5f + 0.5f * t);
}

__device__ __forceinline__ int inside(int at, int size) { return min(max(at, 0), size - 1); }

// `frame` has the depth in its fourth lane.
extern "C" __global__ void temporal_aa(const float4* __restrict__ frame, const float4* __restrict__ history,
                                       const float2* __restrict__ motion, float4* __restrict__ output, int width,
                                       int height, float feedback) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    float sum[3] = {}, squares[3] = {}, least_depth = INFINITY;
    int nearest = 0;
#pragma unroll
    for (int dy = -1; dy <= 1; dy++) {
#pragma unroll
        for (int dx = -1; dx <= 1; dx++) {
            const int i = inside(y + dy, height) * width + inside(x + dx, width);
            const float4 texel = frame[i];
            float channels[3];
            to_ycocg(texel.x, texel.y, texel.z, channels);
#pragma unroll
            for (int c = 0; c < 3; c++) {
                sum[c] += channels[c];
                squares[c] += channels[c] * channels[c];
            }
            if (texel.w < least_depth) {
                nearest = i;
                least_depth = texel.w;
            }
        }
    }

    const float4 centre = frame[y * width + x];
    float colour[3];
    to_ycocg(centre.x, centre.y, centre.z, colour);
    const float2 velocity = motion[nearest];
    const float px = x - velocity.x, py = y - velocity.y;
    if (px >= 0.0f && px < width && py >= 0.0f && py < height) {
        float across[4], down[4], r = 0.0f, g = 0.0f, b = 0.0f;
        catmull_rom(px - truncf(px), across);
        catmull_rom(py - truncf(py), down);
#pragma unroll
        for (int j = 0; j < 4; j++) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
                const float4 texel = history[inside((int)py + j - 1, height) * width + inside((int)px + i - 1, width)];
                const float weight = down[j] * across[i];
                r += weight * texel.x;
                g += weight * texel.y;
                b += weight * texel.z;
            }
        }
        float past[3], mean[3], clipped[3], excess = 1.0f;
        to_ycocg(r, g, b, past);
#pragma unroll
        for (int c = 0; c < 3; c++) {
            mean[c] = sum[c] * (1.0f / 9.0f);
            const float deviation = sqrtf(fmaxf(squares[c] * (1.0f / 9.0f) - mean[c] * mean[c], 1e-4f));
            excess = fmaxf(excess, fabsf(past[c] - mean[c]) / (SPREAD * deviation));
        }
#pragma unroll
        for (int c = 0; c < 3; c++) clipped[c] = mean[c] + (past[c] - mean[c]) / excess;
        // Bright samples count for less, against flicker.
        const float old = feedback / (1.0f + clipped[0]), fresh = (1.0f - feedback) / (1.0f + colour[0]);
        const float share = old / (old + fresh);
#pragma unroll
        for (int c = 0; c < 3; c++) colour[c] += share * (clipped[c] - colour[c]);
    }
    output[y * width + x] = make_float4(colour[0] + colour[1] - colour[2], colour[0] + colour[2],
                                        colour[0] - colour[1] - colour[2], centre.w);
}
