// One step of Maxwell's equations on a 2-D Yee grid of dielectrics and Drude metals, with conducting walls.

constexpr int TILE_X = 32;
constexpr int TILE_Y = 8;

struct __align__(16) Material {
    float keep_field, from_curl, keep_current, from_field;
};

// Both sets of fields hold the planes Ez, Hx, Hy and Jz in turn.
extern "C" __global__ void __launch_bounds__(TILE_X * TILE_Y)
plasmon_fdtd(const float* __restrict__ fields, const unsigned char* __restrict__ kinds,
             const Material* __restrict__ materials, float* __restrict__ next, int width, int height,
             float courant) {
    __shared__ float tile_hx[TILE_Y + 1][TILE_X];
    __shared__ float tile_hy[TILE_Y][TILE_X + 1];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * TILE_X + tx, y = blockIdx.y * TILE_Y + ty;
    int cells = width * height, i = y * width + x;
    const float *ez = fields, *hx = ez + cells, *hy = hx + cells, *jz = hy + cells;
    bool is_inside = x < width && y < height;

    if (is_inside) {
        float here = ez[i];
        float north = y + 1 < height ? ez[i + width] : 0.0f;
        float east = x + 1 < width ? ez[i + 1] : 0.0f;
        tile_hx[ty + 1][tx] = hx[i] - courant * (north - here);
        tile_hy[ty][tx + 1] = hy[i] + courant * (east - here);
        // The tile's first row and column also work out the magnetic field just outside it.
        if (ty == 0 && y > 0) tile_hx[0][tx] = hx[i - width] - courant * (here - ez[i - width]);
        if (tx == 0 && x > 0) tile_hy[ty][0] = hy[i - 1] + courant * (here - ez[i - 1]);
    }
    __syncthreads();
    if (!is_inside) return;

    float new_hx = tile_hx[ty + 1][tx], new_hy = tile_hy[ty][tx + 1];
    Material material = materials[kinds[i]];
    float new_jz = material.keep_current * jz[i] + material.from_field * ez[i];
    float new_ez = 0.0f;
    if (x > 0 && y > 0) {
        float curl = (new_hy - tile_hy[ty][tx]) - (new_hx - tile_hx[ty][tx]);
        new_ez = material.keep_field * ez[i] + material.from_curl * (curl - new_jz);
    }
    next[i] = new_ez;
    next[cells + i] = new_hx;
    next[2 * cells + i] = new_hy;
    next[3 * cells + i] = new_jz;
}
