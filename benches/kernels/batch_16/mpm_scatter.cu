// The particle-to-grid step of the material point method, a block to each tile of 4 x 4 x 4 cells.

constexpr int THREADS = 128;
// Nodes along a side that a tile's particles can reach.
constexpr int SIDE = 6;
constexpr int NODES = SIDE * SIDE * SIDE;

enum Material : int { WATER, JELLY };

// Lengths are in cells, from the tile's first node.
struct __align__(8) Particle {
    float position[3], mass, velocity[3];
    Material material;
    float affine[3][3], deformation[3][3];
};

__device__ float dot(const float* a, const float* b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

__device__ float determinant(const float (&m)[3][3]) {
    const float *b = m[1], *c = m[2];
    float cross[3] = {b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]};
    return dot(m[0], cross);
}

extern "C" __global__ void __launch_bounds__(THREADS)
mpm_scatter(const Particle* __restrict__ particles, const int* __restrict__ starts, float4* __restrict__ nodes,
            float dt, float shear, float bulk) {
    // Three planes of momentum, and one of mass.
    __shared__ float grid[4][NODES];
    int tile = blockIdx.x, t = threadIdx.x;
    for (int node = t; node < NODES; node += THREADS) grid[0][node] = grid[1][node] = grid[2][node] = grid[3][node] = 0.0f;
    __syncthreads();

    for (int index = starts[tile] + t, end = starts[tile + 1]; index < end; index += THREADS) {
        const Particle p = particles[index];
        // Kirchhoff's stress, of a fluid that resists only compression or of a neo-Hookean solid.
        float stress[3][3] = {}, volume = determinant(p.deformation), pressure;
        if (p.material == WATER) {
            pressure = bulk * volume * fmaxf(1.0f - volume, 0.0f);
        } else {
#pragma unroll
            for (int i = 0; i < 3; i++)
#pragma unroll
                for (int j = 0; j < 3; j++) stress[i][j] = shear * dot(p.deformation[i], p.deformation[j]);
            pressure = shear - bulk * logf(volume);
        }

        float affine[3][3], within[3], w[3][3];
        int base[3];
#pragma unroll
        for (int i = 0; i < 3; i++) {
            stress[i][i] -= pressure;
            // A particle has an eighth of a cell.
#pragma unroll
            for (int j = 0; j < 3; j++) affine[i][j] = p.mass * p.affine[i][j] - 0.5f * dt * stress[i][j];
            base[i] = (int)(p.position[i] - 0.5f);
            float x = within[i] = p.position[i] - base[i];
            w[i][0] = 0.5f * (1.5f - x) * (1.5f - x);
            w[i][1] = 0.75f - (x - 1.0f) * (x - 1.0f);
            w[i][2] = 0.5f * (x - 0.5f) * (x - 0.5f);
        }
#pragma unroll
        for (int k = 0; k < 3; k++)
#pragma unroll
            for (int j = 0; j < 3; j++)
#pragma unroll
                for (int i = 0; i < 3; i++) {
                    int node = ((base[2] + k) * SIDE + base[1] + j) * SIDE + base[0] + i;
                    float arm[3] = {i - within[0], j - within[1], k - within[2]}, weight = w[2][k] * w[1][j] * w[0][i];
#pragma unroll
                    for (int axis = 0; axis < 3; axis++)
                        atomicAdd(&grid[axis][node], weight * (p.mass * p.velocity[axis] + dot(affine[axis], arm)));
                    atomicAdd(&grid[3][node], weight * p.mass);
                }
    }
    __syncthreads();

    for (int node = t; node < NODES; node += THREADS)
        nodes[tile * NODES + node] = make_float4(grid[0][node], grid[1][node], grid[2][node], grid[3][node]);
}
