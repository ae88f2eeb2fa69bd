// How much of each mineral a pixel of a hyperspectral image holds: non-negative least squares against a library of
// spectra, by coordinate descent. A block keeps the library and its Gram matrix in shared memory.

constexpr int THREADS = 256, BANDS = 224, MINERALS = 12;
// A band that water vapour absorbs, or a dead detector.
constexpr int NO_DATA = 0;
constexpr float PER_COUNT = 1e-4f;

// The cube has a plane for each band. A pixel's shares add up to one.
extern "C" __global__ void __launch_bounds__(THREADS)
    mineral_unmix(const unsigned short* __restrict__ cube, const float* __restrict__ library,
                  const float* __restrict__ gram, float* __restrict__ shares, int pixels, int sweeps) {
    __shared__ __align__(16) float spectra[BANDS][MINERALS];
    __shared__ __align__(16) float products[MINERALS][MINERALS];
    __shared__ float inverse_diagonal[MINERALS];
    const int t = threadIdx.x;
    for (int band = t; band < BANDS; band += THREADS) {
#pragma unroll
        for (int k = 0; k < MINERALS; k++) spectra[band][k] = library[band * MINERALS + k];
    }
    if (t < MINERALS) {
#pragma unroll
        for (int k = 0; k < MINERALS; k++) products[t][k] = gram[t * MINERALS + k];
        inverse_diagonal[t] = 1.0f / gram[t * MINERALS + t];
    }
    __syncthreads();

    const int pixel = blockIdx.x * THREADS + t;
    if (pixel >= pixels) return;
    // Each spectrum's product with what the mix leaves unexplained.
    float residual[MINERALS] = {};
#pragma unroll 4
    for (int band = 0; band < BANDS; band++) {
        const int count = cube[band * pixels + pixel];
        if (count == NO_DATA) continue;
        const float reflectance = count * PER_COUNT;
#pragma unroll
        for (int k = 0; k < MINERALS; k++) residual[k] += reflectance * spectra[band][k];
    }

    float mix[MINERALS] = {};
    for (int sweep = 0; sweep < sweeps; sweep++) {
#pragma unroll
        for (int m = 0; m < MINERALS; m++) {
            const float better = fmaxf(mix[m] + residual[m] * inverse_diagonal[m], 0.0f);
            const float drop = mix[m] - better;
#pragma unroll
            for (int k = 0; k < MINERALS; k++) residual[k] += drop * products[m][k];
            mix[m] = better;
        }
    }
    float total = 0.0f;
#pragma unroll
    for (int m = 0; m < MINERALS; m++) total += mix[m];
    const float scale = 1.0f / fmaxf(total, 1e-6f);
#pragma unroll
    for (int m = 0; m < MINERALS; m++) shares[pixel * MINERALS + m] = scale * mix[m];
}
