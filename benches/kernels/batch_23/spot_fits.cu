// Locates single fluorescent molecules in small camera patches, by fitting a Gaussian spot to Poisson counts.

constexpr int SIDE = 7, N = 4;

// For each pixel along an axis, its share of the light and how that changes with the centre.
__device__ __forceinline__ void profile(float centre, float scale, float (&share)[SIDE], float (&change)[SIDE]) {
    float area = 0.0f, height = 0.0f;
#pragma unroll
    for (int i = 0; i <= SIDE; i++) {
        const float z = (i - centre) * scale, a = 0.5f * erff(z), h = 0.56418958f * scale * expf(-z * z);
        if (i > 0) share[i - 1] = a - area, change[i - 1] = height - h;
        area = a, height = h;
    }
}

// Solves a positive definite system, of which only the upper triangle is read.
__device__ __forceinline__ void solve(float (&matrix)[N][N], float (&right)[N]) {
#pragma unroll
    for (int k = 0; k < N; k++) {
#pragma unroll
        for (int i = k + 1; i < N; i++) {
            const float factor = matrix[k][i] / matrix[k][k];
#pragma unroll
            for (int j = i; j < N; j++) matrix[i][j] -= factor * matrix[k][j];
            right[i] -= factor * right[k];
        }
    }
#pragma unroll
    for (int k = N - 1; k >= 0; k--) {
#pragma unroll
        for (int j = k + 1; j < N; j++) right[k] -= matrix[k][j] * right[j];
        right[k] /= matrix[k][k];
    }
}

extern "C" __global__ void __launch_bounds__(128)
spot_fits(const unsigned short *__restrict__ patches, float4 *__restrict__ spots, float sigma, int rounds, int count) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    float patch[SIDE * SIDE], total = 0.0f;
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; i++) total += patch[i] = patches[index * SIDE * SIDE + i];

    // The first guess is the middle of the patch, on a background like its corners.
    const float corners = patch[0] + patch[SIDE - 1] + patch[SIDE * (SIDE - 1)] + patch[SIDE * SIDE - 1];
    float x = 0.5f * SIDE, y = 0.5f * SIDE, background = fmaxf(0.25f * corners, 1.0f);
    float photons = fmaxf(total - SIDE * SIDE * background, 100.0f);
    const float scale = 0.70710678f / sigma;

    // Each round is a step of Fisher scoring.
    for (int round = 0; round < rounds; round++) {
        float ex[SIDE], dx[SIDE], ey[SIDE], dy[SIDE], information[N][N] = {}, score[N] = {};
        profile(x, scale, ex, dx);
        profile(y, scale, ey, dy);
#pragma unroll
        for (int r = 0; r < SIDE; r++) {
#pragma unroll
            for (int c = 0; c < SIDE; c++) {
                const float weight = 1.0f / (photons * ex[c] * ey[r] + background);
                const float excess = patch[r * SIDE + c] * weight - 1.0f;
                const float gradient[N] = {photons * dx[c] * ey[r], photons * ex[c] * dy[r], ex[c] * ey[r], 1.0f};
#pragma unroll
                for (int i = 0; i < N; i++) {
                    score[i] += excess * gradient[i];
#pragma unroll
                    for (int j = i; j < N; j++) information[i][j] += weight * gradient[i] * gradient[j];
                }
            }
        }
        solve(information, score);
        x += fminf(fmaxf(score[0], -1.0f), 1.0f);
        y += fminf(fmaxf(score[1], -1.0f), 1.0f);
        photons = fmaxf(photons + score[2], 10.0f);
        background = fmaxf(background + score[3], 0.5f);
    }
    spots[index] = make_float4(x, y, photons, background);
}
