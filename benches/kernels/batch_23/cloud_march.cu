// Renders a layer of cloud by marching through a tiling noise volume, with a short march to the sun for shade.

constexpr int SIDE = 64, SHADOW_STEPS = 4;
constexpr float BASE = 1.0f, THICKNESS = 1.0f, TEXELS_PER_KM = 8.0f, EXTINCTION = 6.0f, SHADOW_STRIDE = 0.1f;

__device__ __forceinline__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
__device__ __forceinline__ float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ __forceinline__ float mix(float a, float b, float t) { return a + (b - a) * t; }

// The texels on either side of a coordinate, and the weight of the second.
__device__ __forceinline__ float straddle(float km, int &first, int &second) {
    const float at = km * TEXELS_PER_KM, whole = floorf(at);
    first = (int)whole & (SIDE - 1);
    second = (first + 1) & (SIDE - 1);
    return at - whole;
}

__device__ __forceinline__ float density(const unsigned char *__restrict__ noise, float cover, float3 at) {
    int x0, x1, y0, y1, z0, z1;
    const float u = straddle(at.x, x0, x1), v = straddle(at.y, y0, y1), w = straddle(at.z, z0, z1);
    auto line = [&](int z, int y) {
        const int row = (z * SIDE + y) * SIDE;
        return mix(noise[row + x0], noise[row + x1], u);
    };
    const float value = mix(mix(line(z0, y0), line(z0, y1), v), mix(line(z1, y0), line(z1, y1), v), w);
    const float height = (at.y - BASE) / THICKNESS;
    const float profile = fmaxf(4.0f * height * (1.0f - height), 0.0f);
    return fmaxf(value * (1.0f / 255.0f) + cover - 1.0f, 0.0f) * profile;
}

// The phase function of Henyey and Greenstein.
__device__ __forceinline__ float phase(float cosine, float g) {
    const float d = 1.0f + g * g - 2.0f * g * cosine;
    return (1.0f - g * g) / (4.0f * 3.14159265f * d * sqrtf(d));
}

extern "C" __global__ void __launch_bounds__(128)
cloud_march(const unsigned char *__restrict__ noise, float4 *__restrict__ image, int width, int steps, float cover,
            int pixels) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pixels) return;
    const float3 sun = make_float3(0.48f, 0.6f, 0.64f), sunlight = make_float3(9.0f, 8.4f, 7.5f);
    const float3 ambient = make_float3(0.25f, 0.3f, 0.4f);
    const float u = (float)(i % width) / width, v = (float)(i / width) / width;
    float3 ray = make_float3(u - 0.5f, 1.0f - v, 0.7f);
    ray = ray * rsqrtf(dot(ray, ray));
    const float stride = THICKNESS / (ray.y * steps), entry = BASE / ray.y;
    const float glare = mix(phase(dot(ray, sun), 0.6f), phase(dot(ray, sun), -0.3f), 0.3f);

    float3 colour = make_float3(0.0f, 0.0f, 0.0f);
    float clear = 1.0f;
    for (int step = 0; step < steps; step++) {
        const float3 at = ray * (entry + (step + 0.5f) * stride);
        const float here = density(noise, cover, at);
        if (here > 0.0f) {
            float shade = 0.0f;
#pragma unroll
            for (int n = 1; n <= SHADOW_STEPS; n++) shade += density(noise, cover, at + sun * (n * SHADOW_STRIDE));
            const float3 light = sunlight * (glare * expf(-EXTINCTION * SHADOW_STRIDE * shade)) + ambient;
            const float passed = expf(-EXTINCTION * stride * here);
            colour = colour + light * (clear * (1.0f - passed));
            clear *= passed;
        }
    }
    colour = colour + make_float3(mix(0.6f, 0.2f, ray.y), mix(0.75f, 0.4f, ray.y), 0.9f) * clear;
    image[i] = make_float4(colour.x, colour.y, colour.z, 1.0f - clear);
}
