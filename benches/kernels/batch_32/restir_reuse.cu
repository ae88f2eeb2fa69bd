// The spatial pass of ReSTIR for direct light. Each pixel resamples its own light and those of a few similar neighbours,
// and is shaded by the one that wins.

constexpr int NEIGHBOURS = 5;

// In view space. The sky has a depth of zero.
struct __align__(16) Surface {
    float3 position;
    float depth;
    float3 normal;
    float albedo;
};

struct __align__(16) Light {
    float3 position;
    float range;
    float3 colour;
    float luminance;
};

struct __align__(8) Reservoir {
    unsigned short light, samples;
    float weight;
};

__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// The part of a light that a surface reflects, shadows aside.
__device__ __forceinline__ float reflectance(const Surface s, const Light light) {
    const float3 towards =
        make_float3(light.position.x - s.position.x, light.position.y - s.position.y, light.position.z - s.position.z);
    const float square = dot(towards, towards), reach = square / (light.range * light.range);
    const float window = fmaxf(1.0f - reach * reach, 0.0f);
    return s.albedo * fmaxf(dot(s.normal, towards), 0.0f) * rsqrtf(square) * window * window / (square + 0.01f);
}

__device__ __forceinline__ unsigned random_word(unsigned& state) {
    state = state * 747796405u + 2891336453u;
    const unsigned word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

extern "C" __global__ void restir_reuse(const Surface* __restrict__ surfaces, const Reservoir* __restrict__ reservoirs,
                                        const Light* __restrict__ lights, float4* __restrict__ image, int width,
                                        int height, unsigned frame) {
    // Each pixel mirrors these at random.
    constexpr int OFFSETS[NEIGHBOURS][2] = {{3, 1}, {-2, 6}, {-9, -4}, {7, -11}, {15, 8}};
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height) return;
    const Surface here = surfaces[i];
    if (here.depth == 0.0f) {
        image[i] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
        return;
    }
    unsigned state = i * 0x9e3779b9u ^ frame;
    const unsigned flips = random_word(state);
    const int sign_x = flips & 1 ? -1 : 1, sign_y = flips & 2 ? -1 : 1;
    int sources[1 + NEIGHBOURS] = {i};
#pragma unroll
    for (int n = 0; n < NEIGHBOURS; n++) {
        const int x = i % width + sign_x * OFFSETS[n][0], y = i / width + sign_y * OFFSETS[n][1];
        sources[1 + n] = -1;
        if (x < 0 || x >= width || y < 0 || y >= height) continue;
        const Surface& other = surfaces[y * width + x];
        if (fabsf(here.depth - other.depth) < 0.1f * here.depth && dot(here.normal, other.normal) > 0.9f) {
            sources[1 + n] = y * width + x;
        }
    }

    float total = 0.0f;
    int winner = -1;
#pragma unroll
    for (int n = 0; n <= NEIGHBOURS; n++) {
        if (n > 0 && sources[n] < 0) continue;
        const Reservoir reservoir = reservoirs[sources[n]];
        const Light light = lights[reservoir.light];
        const float weight = reflectance(here, light) * light.luminance * reservoir.weight * reservoir.samples;
        total += weight;
        if ((random_word(state) >> 8) * (1.0f / 16777216.0f) * total < weight) winner = reservoir.light;
    }

    float4 pixel = make_float4(0.0f, 0.0f, 0.0f, 1.0f);
    if (winner >= 0) {
        // Only the pixels that could have chosen this light count, or the result would be too dark.
        const Light light = lights[winner];
        unsigned samples = reservoirs[i].samples;
#pragma unroll
        for (int n = 1; n <= NEIGHBOURS; n++) {
            const int source = sources[n];
            if (source >= 0 && reflectance(surfaces[source], light) > 0.0f) samples += reservoirs[source].samples;
        }
        const float scale = total / (samples * light.luminance);
        pixel = make_float4(light.colour.x * scale, light.colour.y * scale, light.colour.z * scale, 1.0f);
    }
    image[i] = pixel;
}
