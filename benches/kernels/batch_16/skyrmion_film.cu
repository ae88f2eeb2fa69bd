// A step of the Landau-Lifshitz-Gilbert equation in a patterned magnetic film that carries a current.

// The region where the film has been etched away.
constexpr int VACUUM = 0;

// Each coupling is given as a field, in tesla.
struct Region {
    float exchange, chirality, anisotropy, damping, spin_hall;
};

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float3 operator*(float s, float3 a) { return {s * a.x, s * a.y, s * a.z}; }
__device__ float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// `dt` includes the gyromagnetic ratio.
extern "C" __global__ void __launch_bounds__(256)
skyrmion_film(const float3* __restrict__ spins, const unsigned char* __restrict__ map,
              const Region* __restrict__ regions, float3* __restrict__ next, int width, int height, float applied,
              float dt) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int cell = y * width + x, kind = map[cell];
    if (kind == VACUUM) {
        next[cell] = make_float3(0.0f, 0.0f, 0.0f);
        return;
    }
    const float3 m = spins[cell];
    const Region region = regions[kind];

    // Beyond an edge, the film seems to go on unchanged.
    float3 west = m, east = m, south = m, north = m;
    if (x > 0 && map[cell - 1] != VACUUM) west = spins[cell - 1];
    if (x + 1 < width && map[cell + 1] != VACUUM) east = spins[cell + 1];
    if (y > 0 && map[cell - width] != VACUUM) south = spins[cell - width];
    if (y + 1 < height && map[cell + width] != VACUUM) north = spins[cell + width];

    float3 twist = {east.z - west.z, north.z - south.z, west.x - east.x + south.y - north.y};
    float3 field = region.exchange * (west + east + south + north - 4.0f * m) + region.chirality * twist;
    field.z += applied + region.anisotropy * m.z;
    // The current injects spins along y.
    field.x -= region.spin_hall * m.z;
    field.z += region.spin_hall * m.x;

    float3 precession = cross(m, field), relaxation = cross(m, precession);
    float rate = dt / (1.0f + region.damping * region.damping);
    float3 moved = m - rate * (precession + region.damping * relaxation);
    next[cell] = rsqrtf(moved.x * moved.x + moved.y * moved.y + moved.z * moved.z) * moved;
}
