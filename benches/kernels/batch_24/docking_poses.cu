// Scores poses of a flexible drug molecule in a protein's affinity maps, with a warp for each pose.

constexpr int LANES = 32, WARPS = 4, MOST_ATOMS = 64, TORSIONS = 9, SIDE = 64;
constexpr float SPACING = 0.375f;

struct Quaternion {
    float x, y, z, w;
};

struct Pose {
    float3 centre;
    Quaternion orientation;
    float angles[TORSIONS];
};

struct __align__(16) Atom {
    float3 position;
    unsigned short map, bonds;
};

struct Bond {
    float3 origin, axis;
};

enum Contact : unsigned short { STERIC, HYDROPHOBIC, HYDROGEN_BOND };

struct __align__(8) Pair {
    unsigned char a, b;
    Contact contact;
    float radii;
};

#define INLINE __device__ __forceinline__
INLINE float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
INLINE float mix(float a, float b, float share) { return a + share * (b - a); }
INLINE float bell(float x) { return expf(-x * x); }

INLINE float3 cross(Quaternion a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Rotates `v`, and adds it to `origin`.
INLINE float3 place(Quaternion q, float3 v, float3 origin) {
    const float3 once = cross(q, v), twice = cross(q, once);
    return make_float3(origin.x + v.x + 2.0f * (q.w * once.x + twice.x),
                       origin.y + v.y + 2.0f * (q.w * once.y + twice.y),
                       origin.z + v.z + 2.0f * (q.w * once.z + twice.z));
}

INLINE int locate(float coordinate, float &share, float &outside) {
    const float scaled = coordinate * (1.0f / SPACING), inside = fminf(fmaxf(scaled, 0.0f), SIDE - 1);
    outside += fabsf(scaled - inside);
    const int cell = min((int)inside, SIDE - 2);
    share = inside - cell;
    return cell;
}

// Interpolates a map, with a penalty for leaving it.
INLINE float affinity(const float *__restrict__ map, float3 p) {
    float fx, fy, fz, outside = 0.0f;
    const int x = locate(p.x, fx, outside), y = locate(p.y, fy, outside), z = locate(p.z, fz, outside);
    const float *a = map + (z * SIDE + y) * SIDE + x, *b = a + SIDE * SIDE;
    const float below = mix(mix(a[0], a[1], fx), mix(a[SIDE], a[SIDE + 1], fx), fy);
    const float above = mix(mix(b[0], b[1], fx), mix(b[SIDE], b[SIDE + 1], fx), fy);
    return mix(below, above, fz) + outside;
}

INLINE float warp_sum(float value) {
#pragma unroll
    for (int step = 16; step > 0; step >>= 1) value += __shfl_xor_sync(0xffffffffu, value, step);
    return value;
}

extern "C" __global__ void __launch_bounds__(128)
docking_poses(const Pose *__restrict__ poses, const Atom *__restrict__ atoms, const Bond *__restrict__ bonds,
              const Pair *__restrict__ pairs, const float *__restrict__ maps, float *__restrict__ scores, int count,
              int atom_count, int bond_count, int pair_count) {
    __shared__ Quaternion turns[WARPS][TORSIONS];
    __shared__ float3 places[WARPS][MOST_ATOMS];
    const int lane = threadIdx.x % LANES, warp = threadIdx.x / LANES, index = blockIdx.x * WARPS + warp;
    if (index >= count) return;
    const Pose &pose = poses[index];
    if (lane < bond_count) {
        const float3 axis = bonds[lane].axis;
        float s, c;
        sincosf(0.5f * pose.angles[lane], &s, &c);
        turns[warp][lane] = {axis.x * s, axis.y * s, axis.z * s, c};
    }
    __syncwarp();

    float binding = 0.0f;
    for (int i = lane; i < atom_count; i += LANES) {
        const Atom atom = atoms[i];
        float3 position = atom.position;
        for (int k = 0; k < bond_count; k++) {
            if (atom.bonds >> k & 1) {
                const float3 origin = bonds[k].origin;
                position = place(turns[warp][k], position - origin, origin);
            }
        }
        position = place(pose.orientation, position, pose.centre);
        places[warp][i] = position;
        binding += affinity(maps + atom.map * (SIDE * SIDE * SIDE), position);
    }
    __syncwarp();

    float strain = 0.0f;
    for (int i = lane; i < pair_count; i += LANES) {
        const Pair pair = pairs[i];
        const float3 d = places[warp][pair.a] - places[warp][pair.b];
        const float gap = sqrtf(d.x * d.x + d.y * d.y + d.z * d.z) - pair.radii, overlap = fminf(gap, 0.0f);
        float energy = 0.84f * (overlap * overlap) - 0.0356f * bell(2.0f * gap) - 0.00516f * bell(0.5f * gap - 1.5f);
        if (pair.contact == HYDROPHOBIC) energy -= 0.0351f * __saturatef(1.5f - gap);
        else if (pair.contact == HYDROGEN_BOND) energy -= 0.587f * __saturatef(-1.43f * gap);
        strain += energy;
    }
    binding = warp_sum(binding), strain = warp_sum(strain);
    if (lane == 0) scores[2 * index] = binding, scores[2 * index + 1] = strain;
}
