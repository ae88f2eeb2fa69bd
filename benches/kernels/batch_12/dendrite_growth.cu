// One step of Kobayashi's phase-field model of crystals that grow in a cold melt, on a periodic grid.

constexpr int TILE_WIDTH = 32;
constexpr int TILE_HEIGHT = 8;
constexpr int THREADS = TILE_WIDTH * TILE_HEIGHT;
constexpr float PI = 3.14159265f;
constexpr float SPACING = 0.03f;
constexpr float TIME_STEP = 1e-4f;
constexpr float RELAXATION = 3e-4f;
constexpr float THICKNESS = 0.01f;
constexpr float LATENT_HEAT = 1.8f;
constexpr float CENTRAL = 0.5f / SPACING;
constexpr float SECOND = 1.0f / (SPACING * SPACING);

struct __align__(8) Site {
    float phase, temperature;
};

extern "C" __global__ void __launch_bounds__(THREADS)
dendrite_growth(const Site* __restrict__ sites, Site* __restrict__ next, int width, int height, float anisotropy,
                float symmetry) {
    __shared__ float s_phase[TILE_HEIGHT + 4][TILE_WIDTH + 4], s_heat[TILE_HEIGHT + 4][TILE_WIDTH + 4];
    __shared__ float s_flux_x[TILE_HEIGHT + 2][TILE_WIDTH + 2], s_flux_y[TILE_HEIGHT + 2][TILE_WIDTH + 2];
    const int tx = threadIdx.x, ty = threadIdx.y, t = ty * TILE_WIDTH + tx;
    const int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT;
    for (int i = t; i < (TILE_HEIGHT + 4) * (TILE_WIDTH + 4); i += THREADS) {
        const int row = i / (TILE_WIDTH + 4), column = i % (TILE_WIDTH + 4);
        const Site site = sites[(top + row + height - 2) % height * width + (left + column + width - 2) % width];
        s_phase[row][column] = site.phase;
        s_heat[row][column] = site.temperature;
    }
    __syncthreads();

    for (int i = t; i < (TILE_HEIGHT + 2) * (TILE_WIDTH + 2); i += THREADS) {
        const int row = i / (TILE_WIDTH + 2), column = i % (TILE_WIDTH + 2);
        const float dx = (s_phase[row + 1][column + 2] - s_phase[row + 1][column]) * CENTRAL;
        const float dy = (s_phase[row + 2][column + 1] - s_phase[row][column + 1]) * CENTRAL;
        float sine, cosine;
        sincosf(symmetry * atan2f(dy, dx), &sine, &cosine);
        const float thickness = THICKNESS * (1.0f + anisotropy * cosine);
        const float turn = -THICKNESS * anisotropy * symmetry * sine;
        s_flux_x[row][column] = thickness * (thickness * dx - turn * dy);
        s_flux_y[row][column] = thickness * (thickness * dy + turn * dx);
    }
    __syncthreads();

    if (left + tx >= width || top + ty >= height) return;
    const float phase = s_phase[ty + 2][tx + 2], temperature = s_heat[ty + 2][tx + 2];
    const float across = s_flux_x[ty + 1][tx + 2] - s_flux_x[ty + 1][tx];
    const float down = s_flux_y[ty + 2][tx + 1] - s_flux_y[ty][tx + 1];
    const float drive = 0.9f / PI * atanf(10.0f * (1.0f - temperature));
    const float growth =
        TIME_STEP / RELAXATION * ((across + down) * CENTRAL + phase * (1.0f - phase) * (phase - 0.5f + drive));
    const float around =
        s_heat[ty + 1][tx + 2] + s_heat[ty + 2][tx + 1] + s_heat[ty + 2][tx + 3] + s_heat[ty + 3][tx + 2];
    next[(top + ty) * width + left + tx] = {
        phase + growth, temperature + TIME_STEP * SECOND * (around - 4.0f * temperature) + LATENT_HEAT * growth};
}
