// The dose of a scanned proton beam, as a sum of pencil beams with a Gaussian core and halo.
// A thread has one voxel. The slices of the volume lie one after another along the grid's y.

constexpr int TILE = 128;
constexpr int BINS = 256;

struct Layer { int first, count; float bins_per_mm, air_sigma; };
struct __align__(16) Sample { float dose, core_sigma, halo_sigma, halo_share; };
struct Spot { float x, y, weight; };
struct Gaussian { float height, falloff; };

__device__ __forceinline__ Gaussian gaussian(float dose, float sigma, float air_sigma) {
    float falloff = 0.5f / (sigma * sigma + air_sigma * air_sigma);
    return {dose * falloff * 0.318309886f, falloff};
}

__device__ __forceinline__ float mix(float a, float b, float t) { return a + (b - a) * t; }

extern "C" __global__ void __launch_bounds__(TILE)
proton_dose(const float* __restrict__ depths, const Layer* __restrict__ layers,
            const Sample* __restrict__ curves, const Spot* __restrict__ spots, float* __restrict__ doses,
            int width, int height, float spacing, int rows, int layer_count) {
    __shared__ Spot tile[TILE];
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    int voxel = row * width + column;
    bool inside = column < width && row < rows;
    float depth = inside ? depths[voxel] : 0.0f;
    float x = (column - 0.5f * width) * spacing;
    float y = (row % height - 0.5f * height) * spacing;

    float dose = 0.0f;
    for (int l = 0; l < layer_count; l++) {
        Layer layer = layers[l];
        float position = depth * layer.bins_per_mm;
        int bin = (int)position;
        bool reached = inside && bin < BINS - 1;
        Gaussian core = {}, halo = {};
        if (reached) {
            Sample near = curves[l * BINS + bin], far = curves[l * BINS + bin + 1];
            float f = position - bin;
            float total = mix(near.dose, far.dose, f), share = mix(near.halo_share, far.halo_share, f);
            core = gaussian(total * (1.0f - share), mix(near.core_sigma, far.core_sigma, f), layer.air_sigma);
            halo = gaussian(total * share, mix(near.halo_sigma, far.halo_sigma, f), layer.air_sigma);
        }
        if (!__syncthreads_or(reached)) continue;
        for (int base = 0; base < layer.count; base += TILE) {
            int count = min(TILE, layer.count - base);
            if (t < count) tile[t] = spots[layer.first + base + t];
            __syncthreads();
            if (reached) {
                float reach2 = 8.0f / halo.falloff;
#pragma unroll 4
                for (int s = 0; s < count; s++) {
                    Spot spot = tile[s];
                    float dx = x - spot.x, dy = y - spot.y;
                    float radius2 = dx * dx + dy * dy;
                    if (radius2 < reach2) {
                        dose += spot.weight * (core.height * expf(-radius2 * core.falloff) +
                                               halo.height * expf(-radius2 * halo.falloff));
                    }
                }
            }
            __syncthreads();
        }
    }
    if (inside) doses[voxel] = dose;
}
