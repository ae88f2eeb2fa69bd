// The angular symmetry functions that describe an atom to an ANI neural potential. A warp takes an atom in a periodic
// box, and each lane one feature of every pair of its neighbours.

constexpr int WARPS = 4;
constexpr int SPECIES = 4;
constexpr int SPECIES_PAIRS = SPECIES * (SPECIES + 1) / 2;
constexpr int SECTORS = 8;
constexpr float CUTOFF = 3.5f;

struct __align__(16) Atom {
    float x, y, z;
    int species;
};

struct Bond {
    float x, y, z, length, fade;
    int species;
};

__device__ __forceinline__ float nearest_image(float d, float side) { return d - side * rintf(d / side); }

// Each atom has up to 32 candidates.
extern "C" __global__ void __launch_bounds__(WARPS * 32)
angular_symmetry(const Atom* __restrict__ atoms, int count, const int* __restrict__ starts,
                 const int* __restrict__ candidates, float* __restrict__ output, float side, float eta, float zeta) {
    __shared__ Bond bonds[WARPS][32];
    __shared__ float features[WARPS][SPECIES_PAIRS][32];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int i = blockIdx.x * WARPS + warp;
    if (i >= count) return;
    const Atom centre = atoms[i];

    Bond bond;
    bool is_near = false;
    const int at = starts[i] + lane;
    if (at < starts[i + 1]) {
        const Atom other = atoms[candidates[at]];
        const float dx = nearest_image(other.x - centre.x, side), dy = nearest_image(other.y - centre.y, side),
                    dz = nearest_image(other.z - centre.z, side);
        const float length = sqrtf(dx * dx + dy * dy + dz * dz);
        is_near = length < CUTOFF;
        if (is_near) {
            bond = {dx / length, dy / length, dz / length, length, 0.5f + 0.5f * cospif(length / CUTOFF), other.species};
        }
    }
    const unsigned near = __ballot_sync(0xffffffff, is_near);
    if (is_near) bonds[warp][__popc(near & ((1u << lane) - 1))] = bond;
#pragma unroll
    for (int pair = 0; pair < SPECIES_PAIRS; pair++) features[warp][pair][lane] = 0.0f;
    __syncwarp();

    const float shell = 0.9f + 0.65f * (lane / SECTORS);
    float sector_sin, sector_cos;
    sincospif((lane % SECTORS + 0.5f) / SECTORS, &sector_sin, &sector_cos);
    const int bond_count = __popc(near);
    for (int j = 0; j < bond_count; j++) {
        const Bond first = bonds[warp][j];
        for (int k = j + 1; k < bond_count; k++) {
            const Bond second = bonds[warp][k];
            const float c = 0.95f * (first.x * second.x + first.y * second.y + first.z * second.z);
            const float s = sqrtf(1.0f - c * c);
            const float angular = powf(0.5f + 0.5f * (c * sector_cos + s * sector_sin), zeta);
            const float gap = 0.5f * (first.length + second.length) - shell;
            const float radial = expf(-eta * (gap * gap));
            const int low = min(first.species, second.species), high = max(first.species, second.species);
            features[warp][high * (high + 1) / 2 + low][lane] += 2.0f * angular * radial * first.fade * second.fade;
        }
    }
#pragma unroll
    for (int pair = 0; pair < SPECIES_PAIRS; pair++) {
        output[(i * SPECIES_PAIRS + pair) * 32 + lane] = features[warp][pair][lane];
    }
}
