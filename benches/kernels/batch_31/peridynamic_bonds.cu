// The force on each point of cracking concrete, and its damage, by bond-based peridynamics. A bond is elastic up to a
// stretch, and then softens until it carries nothing.

constexpr int NO_BOND = -1;

enum Phase { MORTAR, AGGREGATE, STEEL };

struct __align__(16) Point {
    float x, y, z;
    Phase phase;
};

struct Law {
    float stiffness, softens_at, breaks_at;
};

__device__ __forceinline__ Law law_between(Phase a, Phase b) {
    if (a != b) return {18.0f, 1e-4f, 6e-4f};
    if (a == MORTAR) return {25.0f, 1.5e-4f, 1.2e-3f};
    if (a == AGGREGATE) return {60.0f, 3e-4f, 9e-4f};
    return {200.0f, 2.5e-3f, 0.1f};
}

// The share of its stiffness that a bond has left.
__device__ __forceinline__ float integrity(Law law, float stretch) {
    if (stretch <= law.softens_at) return 1.0f;
    if (stretch < law.breaks_at) {
        return law.softens_at * (law.breaks_at - stretch) / (stretch * (law.breaks_at - law.softens_at));
    }
    return 0.0f;
}

__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// `families` has a column of neighbours for each point. Lengths are in lattice spacings.
extern "C" __global__ void peridynamic_bonds(const Point* __restrict__ points, int count, const float4* __restrict__ shifts,
                                             const int* __restrict__ families, int entries, float4* __restrict__ results,
                                             float horizon) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Point here = points[i];
    const float4 shift = shifts[i];
    float3 force = make_float3(0.0f, 0.0f, 0.0f);
    float volume = 0.0f, intact = 0.0f;
    for (int entry = i; entry < entries; entry += count) {
        const int j = families[entry];
        if (j == NO_BOND) break;
        const Point other = points[j];
        const float4 other_shift = shifts[j];
        const float3 bond = make_float3(other.x - here.x, other.y - here.y, other.z - here.z);
        const float3 change = make_float3(other_shift.x - shift.x, other_shift.y - shift.y, other_shift.z - shift.z);
        const float3 deformed = make_float3(bond.x + change.x, bond.y + change.y, bond.z + change.z);
        const float rest = sqrtf(dot(bond, bond)), length = sqrtf(dot(deformed, deformed));
        // The difference of the lengths' squares does not cancel as theirs does.
        const float stretch = (2.0f * dot(bond, change) + dot(change, change)) / (rest * (length + rest));

        const Law law = law_between(here.phase, other.phase);
        const float share = fminf(horizon + 0.5f - rest, 1.0f);
        const float carrying = share * integrity(law, stretch);
        const float pull = law.stiffness * carrying * stretch / length;
        force.x += pull * deformed.x;
        force.y += pull * deformed.y;
        force.z += pull * deformed.z;
        volume += share;
        intact += carrying;
    }
    results[i] = make_float4(force.x, force.y, force.z, 1.0f - intact / volume);
}
