// The spot displacements in frames from a Shack-Hartmann sensor, a warp to each lenslet of 16 by 16 pixels.

constexpr int SIDE = 16;
constexpr int RUN = 8;
// The share of a spot's peak that is taken for background.
constexpr float THRESHOLD = 0.15f;
// A flat-field gain of one is stored as this.
constexpr float UNIT_GAIN = 16384.0f;

// Neighbouring pixels of a row.
struct __align__(16) Run {
    unsigned short pixels[RUN];
};

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int bit = 16; bit > 0; bit >>= 1) value += __shfl_xor_sync(~0u, value, bit);
    return value;
}

extern "C" __global__ void __launch_bounds__(128)
wavefront_slopes(const Run* __restrict__ frames, const Run* __restrict__ dark, const Run* __restrict__ flat,
                 const float2* __restrict__ references, float2* __restrict__ slopes, int across, int lenslets) {
    int frame = blockIdx.y, lenslet = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (lenslet >= lenslets) return;
    int row = lane / 2, half = lane % 2;
    int at = (lenslet / across * SIDE + row) * 2 * across + lenslet % across * 2 + half;

    const Run raw = frames[frame * lenslets * 32 + at], bias = dark[at], gain = flat[at];
    float light[RUN], peak = 0.0f;
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        light[i] = (float)max(raw.pixels[i] - bias.pixels[i], 0) * gain.pixels[i] * (1.0f / UNIT_GAIN);
        peak = fmaxf(peak, light[i]);
    }
#pragma unroll
    for (int bit = 16; bit > 0; bit >>= 1) peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, bit));
    float background = THRESHOLD * peak;

    float flux = 0.0f, moment = 0.0f;
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        float weight = fmaxf(light[i] - background, 0.0f);
        flux += weight;
        moment += weight * i;
    }
    float x = warp_sum(moment + flux * (half * RUN - 7.5f));
    float y = warp_sum(flux * (row - 7.5f));
    float total = warp_sum(flux);

    if (lane == 0) {
        float2 reference = references[lenslet];
        slopes[frame * lenslets + lenslet] =
            total > 0.0f ? make_float2(x / total - reference.x, y / total - reference.y) : make_float2(0.0f, 0.0f);
    }
}
