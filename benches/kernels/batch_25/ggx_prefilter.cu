// Blurs a panorama for image-based lighting, at several roughnesses, by filtered importance sampling of the GGX lobe.

constexpr float PI = 3.14159265358979f, TAU = 2.0f * PI;

template <typename T> __device__ __forceinline__ float3 mix(T a, T b, float share) {
    return make_float3(a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), a.z + share * (b.z - a.z));
}

// Reads an equirectangular image, which is twice as wide as it is high, and a power of two. It wraps around in
// longitude, and stops at the poles.
__device__ __forceinline__ float3 bilinear(const float4 *__restrict__ image, int height, float u, float v) {
    int width = 2 * height;
    float x = u * width - 0.5f, y = fmaxf(v * height - 0.5f, 0.0f);
    float left = floorf(x), top = floorf(y);
    int x0 = (int)left & (width - 1), x1 = ((int)left + 1) & (width - 1);
    int y0 = min((int)top, height - 1), y1 = min((int)top + 1, height - 1);
    float3 upper = mix(image[y0 * width + x0], image[y0 * width + x1], x - left);
    float3 lower = mix(image[y1 * width + x0], image[y1 * width + x1], x - left);
    return mix(upper, lower, y - top);
}

// The output is a stack of images that are `height` high, one for each roughness.
extern "C" __global__ void __launch_bounds__(128)
ggx_prefilter(const float4 *__restrict__ texels, const int *__restrict__ starts, const float *__restrict__ roughnesses,
              float4 *__restrict__ output, int source_height, int height, int samples, int levels, int layers) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, width = 2 * height;
    if (x >= width || y / height >= layers) return;
    float roughness = roughnesses[y / height];

    float sin_phi, cos_phi, sin_theta, cos_theta;
    sincosf(TAU * (x + 0.5f) / width, &sin_phi, &cos_phi);
    sincosf(PI * (y % height + 0.5f) / height, &sin_theta, &cos_theta);
    float3 normal = make_float3(sin_theta * cos_phi, sin_theta * sin_phi, cos_theta);
    float3 south = make_float3(cos_theta * cos_phi, cos_theta * sin_phi, -sin_theta);
    float alpha = roughness * roughness, alpha2 = alpha * alpha, step = 1.0f / samples;
    float texel_angle = TAU / (source_height * source_height);

    float3 sum = {};
    float total = 0.0f;
    for (int i = 0; i < samples; i++) {
        // A point of Hammersley's set gives a half vector, about which the normal is reflected.
        float turn = __brev(i) * (1.0f / 4294967296.0f), rise = (i + 0.5f) * step;
        float spread = 1.0f - rise + alpha2 * rise;
        float cos2 = (1.0f - rise) / spread, sin2 = alpha2 * rise / spread;
        float up = cos2 - sin2, out = 2.0f * sqrtf(cos2 * sin2);
        if (up <= 0.0f) continue;
        float sine, cosine;
        sincosf(TAU * turn, &sine, &cosine);
        float lx = up * normal.x + out * (cosine * south.x - sine * sin_phi);
        float ly = up * normal.y + out * (cosine * south.y + sine * cos_phi);
        float lz = up * normal.z + out * (cosine * south.z);
        float density = spread * spread / (4.0f * PI * alpha2);

        float u = atan2f(ly, lx) * (1.0f / TAU), v = atan2f(sqrtf(lx * lx + ly * ly), lz) * (1.0f / PI);
        float detail = fminf(fmaxf(0.5f * log2f(step / (density * texel_angle)) + 1.0f, 0.0f), (float)(levels - 1));
        int level = min((int)detail, levels - 2);
        float3 colour = mix(bilinear(texels + starts[level], source_height >> level, u, v),
                            bilinear(texels + starts[level + 1], source_height >> (level + 1), u, v), detail - level);
        sum.x += up * colour.x;
        sum.y += up * colour.y;
        sum.z += up * colour.z;
        total += up;
    }
    output[y * width + x] = make_float4(sum.x / total, sum.y / total, sum.z / total, 1.0f);
}
