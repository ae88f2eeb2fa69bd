// Fuses depth images into a truncated signed distance volume, with a thread for each column of voxels.

constexpr int IMAGE_WIDTH = 640;
constexpr int IMAGE_HEIGHT = 480;
constexpr float FOCAL_LENGTH = 525.0f;
constexpr float NEAR = 0.1f;
// Weights fade over this many pixels at an image's edge.
constexpr float FADE = 16.0f;
constexpr float MAX_WEIGHT = 16.0f;

struct __align__(8) Voxel {
    float distance, weight;
};

// From voxel coordinates to a camera's, in metres.
struct Pose {
    float m[3][4];
};

__device__ __forceinline__ float mix(float a, float b, float t) { return a + (b - a) * t; }

extern "C" __global__ void depth_fusion(const Voxel* __restrict__ volume, const unsigned short* __restrict__ images,
                                        const Pose* __restrict__ poses, Voxel* __restrict__ fused, int side,
                                        int layers, float truncation, int frames) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    const float right = IMAGE_WIDTH - 1, bottom = IMAGE_HEIGHT - 1;
    for (int z = 0; z < layers; z++) {
        const int index = (z * side + y) * side + x;
        const Voxel old = volume[index];
        float sum = old.distance * old.weight, weight = old.weight;
        for (int f = 0; f < frames; f++) {
            float p[3];
#pragma unroll
            for (int r = 0; r < 3; r++) {
                const float* m = poses[f].m[r];
                p[r] = m[0] * x + m[1] * y + m[2] * z + m[3];
            }
            if (p[2] < NEAR) continue;
            const float scale = FOCAL_LENGTH / p[2];
            const float u = p[0] * scale + 0.5f * right, v = p[1] * scale + 0.5f * bottom;
            const float margin = fminf(fminf(u, right - u), fminf(v, bottom - v));
            if (margin <= 0.0f) continue;
            const unsigned short* pixel = images + (f * IMAGE_HEIGHT + (int)v) * IMAGE_WIDTH + (int)u;
            const float du = u - truncf(u), dv = v - truncf(v);
            const float upper = mix(pixel[0], pixel[1], du);
            const float lower = mix(pixel[IMAGE_WIDTH], pixel[IMAGE_WIDTH + 1], du);
            const float distance = (0.001f * mix(upper, lower, dv) - p[2]) / truncation;
            if (distance > -1.0f) {
                const float w = fminf(margin / FADE, 1.0f) * fminf(1.0f + distance, 1.0f);
                sum += fminf(distance, 1.0f) * w;
                weight += w;
            }
        }
        fused[index] = {sum / weight, fminf(weight, MAX_WEIGHT)};
    }
}
