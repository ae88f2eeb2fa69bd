// A round of the fast iterative method for seismic travel times. A block takes one active brick of the volume, with its
// halo, and solves the eikonal equation there again and again until no time falls.

constexpr int BRICK = 8;
constexpr int PADDED = BRICK + 2;
constexpr int MAX_SWEEPS = 24;
// A time has settled when it keeps this share of itself.
constexpr float SETTLED = 0.999999f;

// Godunov's upwind solution, from the earlier neighbour along each axis and the time to cross a cell.
__device__ __forceinline__ float arrival(float x, float y, float z, float crossing) {
    const float low = fminf(x, y), high = fmaxf(x, y);
    const float first = fminf(low, z);
    const float second = fmaxf(low, fminf(high, z)) - first, third = fmaxf(high, z) - first;
    float delay = crossing;
    if (delay > second) {
        delay = 0.5f * (second + sqrtf(2.0f * crossing * crossing - second * second));
        if (delay > third) {
            const float sum = second + third;
            const float excess = second * second + third * third - crossing * crossing;
            delay = (sum + sqrtf(sum * sum - 3.0f * excess)) / 3.0f;
        }
    }
    return first + delay;
}

// The volume is a cube of whole bricks, and a time is infinite where no wave has come. The results are stored by brick.
extern "C" __global__ void __launch_bounds__(512)
    eikonal_bricks(const float* __restrict__ times, const float* __restrict__ slowness, const int3* __restrict__ active,
                   float* __restrict__ updated, int side, float spacing) {
    __shared__ float tile[PADDED][PADDED][PADDED];
    const float never = __int_as_float(0x7f800000);
    const int3 brick = active[blockIdx.x];
    const int i = threadIdx.x % BRICK, j = threadIdx.x / BRICK % BRICK, k = threadIdx.x / (BRICK * BRICK);
    const int x = brick.x * BRICK + i, y = brick.y * BRICK + j, z = brick.z * BRICK + k;
    const int at = (z * side + y) * side + x;

    const float crossing = spacing * slowness[at];
    float time = times[at];
    tile[k + 1][j + 1][i + 1] = time;
    if (i == 0) tile[k + 1][j + 1][0] = x > 0 ? times[at - 1] : never;
    if (i == BRICK - 1) tile[k + 1][j + 1][BRICK + 1] = x + 1 < side ? times[at + 1] : never;
    if (j == 0) tile[k + 1][0][i + 1] = y > 0 ? times[at - side] : never;
    if (j == BRICK - 1) tile[k + 1][BRICK + 1][i + 1] = y + 1 < side ? times[at + side] : never;
    if (k == 0) tile[0][j + 1][i + 1] = z > 0 ? times[at - side * side] : never;
    if (k == BRICK - 1) tile[BRICK + 1][j + 1][i + 1] = z + 1 < side ? times[at + side * side] : never;
    __syncthreads();

    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        const float candidate = arrival(fminf(tile[k + 1][j + 1][i], tile[k + 1][j + 1][i + 2]),
                                        fminf(tile[k + 1][j][i + 1], tile[k + 1][j + 2][i + 1]),
                                        fminf(tile[k][j + 1][i + 1], tile[k + 2][j + 1][i + 1]), crossing);
        const bool falls = candidate < SETTLED * time;
        time = fminf(time, candidate);
        if (!__syncthreads_or(falls)) break;
        tile[k + 1][j + 1][i + 1] = time;
        __syncthreads();
    }
    updated[blockIdx.x * (BRICK * BRICK * BRICK) + threadIdx.x] = time;
}
