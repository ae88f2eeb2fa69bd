// One time step of the 3D acoustic wave equation, of eighth order in space, with a sponge at the sides.

constexpr int RADIUS = 4, WIDTH = 32, HEIGHT = 16, SPONGE = 12;
__constant__ float WEIGHTS[RADIUS + 1] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};

__device__ __forceinline__ float taper(int i, int n) {
    float depth = 0.025f * max(SPONGE - min(i, n - 1 - i), 0);
    return expf(-depth * depth);
}

extern "C" __global__ void seismic_fd8(const float *__restrict__ current, const float *__restrict__ previous,
                                       const float *__restrict__ velocity, float *__restrict__ next, int nx,
                                       int ny, int nz, float dt_over_h) {
    __shared__ float plane[HEIGHT + 2 * RADIUS][WIDTH + 2 * RADIUS];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * WIDTH + tx, y = blockIdx.y * HEIGHT + ty;
    int sx = tx + RADIUS, sy = ty + RADIUS;
    float damping = taper(x, nx) * taper(y, ny);
    int slab = nx * ny;

    float column[2 * RADIUS + 1] = {};
#pragma unroll
    for (int z = 0; z < RADIUS; z++) column[RADIUS + 1 + z] = current[z * slab + y * nx + x];
    for (int z = 0; z < nz; z++) {
        int i = z * slab + y * nx + x;
#pragma unroll
        for (int k = 0; k < 2 * RADIUS; k++) column[k] = column[k + 1];
        column[2 * RADIUS] = z + RADIUS < nz ? current[i + RADIUS * slab] : 0.0f;
        float centre = column[RADIUS];

        plane[sy][sx] = centre;
        if (ty < RADIUS) {
            plane[ty][sx] = y >= RADIUS ? current[i - RADIUS * nx] : 0.0f;
            plane[sy + HEIGHT][sx] = y + HEIGHT < ny ? current[i + HEIGHT * nx] : 0.0f;
        }
        if (tx < RADIUS) {
            plane[sy][tx] = x >= RADIUS ? current[i - RADIUS] : 0.0f;
            plane[sy][sx + WIDTH] = x + WIDTH < nx ? current[i + WIDTH] : 0.0f;
        }
        __syncthreads();

        float laplacian = 3.0f * WEIGHTS[0] * centre;
#pragma unroll
        for (int r = 1; r <= RADIUS; r++) {
            float level = plane[sy][sx - r] + plane[sy][sx + r] + plane[sy - r][sx] + plane[sy + r][sx];
            laplacian += WEIGHTS[r] * (level + column[RADIUS - r] + column[RADIUS + r]);
        }
        float courant = velocity[i] * dt_over_h;
        next[i] = damping * (2.0f * centre - damping * previous[i] + courant * courant * laplacian);
        __syncthreads();
    }
}
