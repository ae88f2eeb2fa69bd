// Counts pairs of galaxies and random points in a periodic box, by separation across and along the line of sight.

constexpr int THREADS = 256;
constexpr int TILE = 1024;
constexpr int RINGS = 16;
constexpr int SLABS = 32;
constexpr unsigned SLAB_DEPTH = 64;

// Fractions of the box's side, so that differences wrap to the nearest image.
struct __align__(16) Point {
    unsigned x, y, z, weight;
};

// In units of 2^-15 of the box.
__device__ __forceinline__ int separation(unsigned a, unsigned b) { return (int)(a - b) >> 17; }

// `edges` holds the square of each ring's outer radius.
extern "C" __global__ void __launch_bounds__(THREADS)
galaxy_pairs(const Point* __restrict__ galaxies, const Point* __restrict__ randoms,
             const unsigned* __restrict__ edges, unsigned long long* __restrict__ counts, int galaxy_count,
             int random_count) {
    __shared__ Point s_randoms[TILE];
    __shared__ unsigned s_edges[RINGS];
    __shared__ unsigned s_counts[RINGS * SLABS];
    const int t = threadIdx.x;
    const int first = blockIdx.y * TILE;
    const int length = min(TILE, random_count - first);
    for (int j = t; j < length; j += THREADS) s_randoms[j] = randoms[first + j];
    for (int j = t; j < RINGS * SLABS; j += THREADS) s_counts[j] = 0;
    if (t < RINGS) s_edges[t] = edges[t];
    __syncthreads();

    const int i = blockIdx.x * THREADS + t;
    if (i < galaxy_count) {
        const Point galaxy = galaxies[i];
        const unsigned reach = s_edges[RINGS - 1];
#pragma unroll 4
        for (int j = 0; j < length; j++) {
            const Point other = s_randoms[j];
            const unsigned slab = (unsigned)abs(separation(galaxy.z, other.z)) / SLAB_DEPTH;
            const int dx = separation(galaxy.x, other.x), dy = separation(galaxy.y, other.y);
            const unsigned across = dx * dx + dy * dy;
            if (slab >= SLABS || across >= reach) continue;
            // Most pairs fall in the outer rings.
            int ring = RINGS - 1;
            while (ring > 0 && s_edges[ring - 1] > across) ring--;
            atomicAdd(&s_counts[ring * SLABS + slab], galaxy.weight * other.weight);
        }
    }
    __syncthreads();

    for (int j = t; j < RINGS * SLABS; j += THREADS) {
        const unsigned count = s_counts[j];
        if (count != 0) atomicAdd(&counts[j], (unsigned long long)count);
    }
}
