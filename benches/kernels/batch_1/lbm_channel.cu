// One stream-and-collide step of a D2Q9 lattice Boltzmann flow, with a Smagorinsky model of turbulence.
constexpr int Q = 9;
__device__ constexpr int CX[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__device__ constexpr int CY[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__device__ constexpr int OPPOSITE[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__device__ constexpr float WEIGHTS[Q] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                                         1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
constexpr float SMAGORINSKY = 0.57f;

enum Cell : unsigned char { FLUID, WALL, INLET };

__device__ __forceinline__ void equilibrium(float density, float ux, float uy, float *out) {
    float base = 1.f - 1.5f * (ux * ux + uy * uy);
#pragma unroll
    for (int q = 0; q < Q; q++) {
        float along = CX[q] * ux + CY[q] * uy;
        out[q] = WEIGHTS[q] * density * (base + 3.f * along + 4.5f * along * along);
    }
}

__device__ __forceinline__ void collide(const float *f, float tau, float *out) {
    float density = 0, mx = 0, my = 0;
#pragma unroll
    for (int q = 0; q < Q; q++) {
        density += f[q];
        mx += CX[q] * f[q];
        my += CY[q] * f[q];
    }
    float target[Q], xx = 0, xy = 0, yy = 0;
    equilibrium(density, mx / density, my / density, target);
#pragma unroll
    for (int q = 0; q < Q; q++) {
        float excess = f[q] - target[q];
        xx += CX[q] * CX[q] * excess;
        xy += CX[q] * CY[q] * excess;
        yy += CY[q] * CY[q] * excess;
    }
    float stress = sqrtf(xx * xx + 2.f * xy * xy + yy * yy);
    float omega = 2.f / (tau + sqrtf(tau * tau + SMAGORINSKY * stress / density));
#pragma unroll
    for (int q = 0; q < Q; q++) out[q] = f[q] + omega * (target[q] - f[q]);
}

__device__ __forceinline__ int upstream(int at, int velocity, int size) {
    if (velocity == 1 && at == 0) return size - 1;
    if (velocity == -1 && at == size - 1) return 0;
    return at - velocity;
}

extern "C" __global__ void lbm_channel(const float *__restrict__ current, const Cell *__restrict__ cells,
                                       float *__restrict__ next, int width, int height, float tau,
                                       float inflow) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int plane = width * height, cell = y * width + x;
    float f[Q], result[Q];
#pragma unroll
    for (int q = 0; q < Q; q++)
        f[q] = current[q * plane + upstream(y, CY[q], height) * width + upstream(x, CX[q], width)];
    Cell kind = cells[cell];
    if (kind == FLUID) {
        collide(f, tau, result);
    } else if (kind == WALL) {
#pragma unroll
        for (int q = 0; q < Q; q++) result[q] = f[OPPOSITE[q]];
    } else {
        equilibrium(1.f, inflow, 0.f, result);
    }
#pragma unroll
    for (int q = 0; q < Q; q++) next[q * plane + cell] = result[q];
}
