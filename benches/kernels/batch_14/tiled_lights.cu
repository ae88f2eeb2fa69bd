// Deferred shading: each tile of the screen culls the lights, and shades its pixels with those that remain.

constexpr int TILE = 16;
constexpr int MOST_LIGHTS = 1024;
constexpr float PI = 3.14159265f;

struct __align__(16) Texel {
    float depth;
    short2 normal;
    uchar4 albedo;
    unsigned short roughness, metalness;
};

// A point light in view space.
struct __align__(16) Light {
    float3 position;
    float radius;
    float3 colour;
    float intensity;
};

struct Surface {
    float3 position, normal, view, diffuse, specular;
    float alpha;
};

#define INLINE __device__ __forceinline__
INLINE float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE float3 operator*(float3 a, float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
INLINE float3 operator*(float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
INLINE float3 min3(float3 a, float3 b) { return {fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z)}; }
INLINE float3 max3(float3 a, float3 b) { return {fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)}; }
INLINE float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float3 normalize(float3 a) { return a * (1.0f / sqrtf(dot(a, a))); }
INLINE float3 mix(float3 a, float3 b, float s) { return a * (1.0f - s) + b * s; }
INLINE float square(float x) { return x * x; }

INLINE Surface make_surface(const Texel& texel, float3 position) {
    float x = texel.normal.x / 32767.0f, y = texel.normal.y / 32767.0f;
    float3 albedo = make_float3(texel.albedo.x, texel.albedo.y, texel.albedo.z) * (1.0f / 255.0f);
    float roughness = texel.roughness / 65535.0f, metalness = texel.metalness / 65535.0f;
    return {position,
            {x, y, -sqrtf(fmaxf(1.0f - x * x - y * y, 0.0f))},
            normalize(position) * -1.0f,
            albedo * ((1.0f - metalness) / PI),
            mix({0.04f, 0.04f, 0.04f}, albedo, metalness),
            roughness * roughness};
}

// Lambert's term and a GGX lobe.
INLINE float3 reflect(const Surface& s, Light light) {
    float3 offset = light.position - s.position;
    float distance2 = dot(offset, offset);
    float window = 1.0f - square(distance2 / square(light.radius));
    float3 towards = normalize(offset);
    float n_l = dot(s.normal, towards);
    if (window <= 0.0f || n_l <= 0.0f) return {};
    float3 half = normalize(towards + s.view);
    float n_h = dot(s.normal, half), n_v = fmaxf(dot(s.normal, s.view), 1e-3f);
    float alpha2 = square(s.alpha);
    float spread = alpha2 / (PI * square(n_h * n_h * (alpha2 - 1.0f) + 1.0f));
    float visible = 0.5f / (2.0f * n_l * n_v * (1.0f - s.alpha) + (n_l + n_v) * s.alpha);
    float grazing = 1.0f - dot(half, s.view);
    float3 fresnel = mix(s.specular, {1.0f, 1.0f, 1.0f}, square(square(grazing)) * grazing);
    float strength = light.intensity * window * window * n_l / (distance2 + 1.0f);
    return (s.diffuse + fresnel * (spread * visible)) * light.colour * strength;
}

extern "C" __global__ void __launch_bounds__(TILE * TILE)
tiled_lights(const Texel* __restrict__ texels, const Light* __restrict__ lights, float3* __restrict__ image,
             int width, int height, float pixel_size, int light_count) {
    __shared__ unsigned nearest, farthest;
    __shared__ int count, visible[MOST_LIGHTS];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    int x = left + threadIdx.x, y = top + threadIdx.y, t = threadIdx.y * TILE + threadIdx.x;
    auto ray = [=](float x, float y) {
        return make_float3((x - 0.5f * width) * pixel_size, (y - 0.5f * height) * pixel_size, 1.0f);
    };
    if (t == 0) nearest = ~0u, farthest = 0, count = 0;
    __syncthreads();

    // Positive floats are in the order of their bits.
    bool is_inside = x < width && y < height;
    Texel texel = {};
    if (is_inside) {
        texel = texels[y * width + x];
        atomicMin(&nearest, __float_as_uint(texel.depth));
        atomicMax(&farthest, __float_as_uint(texel.depth));
    }
    __syncthreads();

    float near = __uint_as_float(nearest), far = __uint_as_float(farthest);
    float3 first = ray(left, top), last = ray(left + TILE, top + TILE);
    float3 low = min3(first * near, first * far), high = max3(last * near, last * far);
    for (int i = t; i < min(light_count, MOST_LIGHTS); i += TILE * TILE) {
        Light light = lights[i];
        float3 gap = min3(max3(light.position, low), high) - light.position;
        if (dot(gap, gap) < square(light.radius)) visible[atomicAdd(&count, 1)] = i;
    }
    __syncthreads();

    if (!is_inside) return;
    Surface surface = make_surface(texel, ray(x + 0.5f, y + 0.5f) * texel.depth);
    float3 direct = {};
    for (int i = 0, n = count; i < n; i++) direct = direct + reflect(surface, lights[visible[i]]);
    float3 c = direct + surface.diffuse * 0.1f;
    image[y * width + x] = {c.x / (c.x + 1.0f), c.y / (c.y + 1.0f), c.z / (c.z + 1.0f)};
}
