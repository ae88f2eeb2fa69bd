// Thermal radiation up and down cloudy columns of air by the two-stream adding method, with a lane for each band.

constexpr int LAYERS = 48;
constexpr int BANDS = 32;
constexpr float DIFFUSIVITY = 1.66f;
constexpr float STEFAN_BOLTZMANN = 5.670374e-8f;

struct __align__(16) Air {
    float temperature, cloud_depth, cloud_albedo, asymmetry;
};

struct Surface {
    float temperature, emissivity;
};

// The flux down out of a layer is `gain` times the flux into it, plus `glow`. The rest is of all that lies below.
struct Passage {
    float gain, glow, albedo, source;
};

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) value += __shfl_xor_sync(0xffffffff, value, bit);
    return value;
}

__device__ __forceinline__ float fourth(float x) { return (x * x) * (x * x); }

__device__ __forceinline__ void optics(Air air, float gas_depth, float& reflected, float& transmitted) {
    if (air.cloud_depth == 0.0f) {
        reflected = 0.0f;
        transmitted = expf(-DIFFUSIVITY * gas_depth);
        return;
    }
    const float depth = gas_depth + air.cloud_depth;
    const float albedo = air.cloud_albedo * air.cloud_depth / depth;
    const float loss = DIFFUSIVITY * (1.0f - 0.5f * albedo * (1.0f + air.asymmetry));
    const float backscatter = DIFFUSIVITY * 0.5f * albedo * (1.0f - air.asymmetry);
    const float k = sqrtf((loss - backscatter) * (loss + backscatter));
    const float decay = expf(-k * depth), twice = decay * decay;
    const float scale = 1.0f / (k * (1.0f + twice) + loss * (1.0f - twice));
    reflected = backscatter * (1.0f - twice) * scale;
    transmitted = 2.0f * k * decay * scale;
}

// Layers and levels are numbered from the top.
extern "C" __global__ void longwave_fluxes(const float* __restrict__ gas_depths, const Air* __restrict__ columns,
                                           const Surface* __restrict__ surfaces,
                                           const float* __restrict__ band_shares, float2* __restrict__ fluxes,
                                           int count) {
    const int band = threadIdx.x;
    const int column = blockIdx.x * blockDim.y + threadIdx.y;
    if (column >= count) return;
    const Surface surface = surfaces[column];
    const float share = STEFAN_BOLTZMANN * band_shares[band];

    float albedo = 1.0f - surface.emissivity;
    float source = surface.emissivity * (share * fourth(surface.temperature));
    Passage passages[LAYERS];
    for (int layer = LAYERS - 1; layer >= 0; layer--) {
        const Air air = columns[column * LAYERS + layer];
        float reflected, transmitted;
        optics(air, gas_depths[(column * LAYERS + layer) * BANDS + band], reflected, transmitted);
        const float emitted = (1.0f - reflected - transmitted) * (share * fourth(air.temperature));
        const float bounces = 1.0f / (1.0f - reflected * albedo);
        const float gain = transmitted * bounces;
        passages[layer] = {gain, (emitted + reflected * source) * bounces, albedo, source};
        source = emitted + gain * (source + albedo * emitted);
        albedo = reflected + gain * transmitted * albedo;
    }

    float2* levels = fluxes + column * (LAYERS + 1);
    const float outgoing = warp_sum(source);
    if (band == 0) levels[0] = make_float2(outgoing, 0.0f);
    float down = 0.0f;
    for (int layer = 0; layer < LAYERS; layer++) {
        const Passage passage = passages[layer];
        down = passage.gain * down + passage.glow;
        const float2 total = make_float2(warp_sum(passage.albedo * down + passage.source), warp_sum(down));
        if (band == 0) levels[layer + 1] = total;
    }
}
