// The X-ray structure factor of each reflection of a crystal, summed over its atoms and their symmetry mates.

constexpr int TILE = 128, ELEMENTS = 4, MATES = 4;
constexpr float TAU = 6.283185307179586f;

struct Atom {
    float3 position;
    float b_factor, occupancy;
    int element;
};

// An element's scattering, as four Gaussians and a constant.
struct FormFactor {
    float heights[4], widths[4], constant;
};

struct Symmetry {
    float3 columns[3], shift;
};

__device__ __forceinline__ float dot_plus(float3 a, float3 b, float start) {
    return fmaf(a.z, b.z, fmaf(a.y, b.y, fmaf(a.x, b.x, start)));
}

// A reflection is its Miller indices and the square of sin(theta) / lambda.
extern "C" __global__ void __launch_bounds__(TILE)
structure_factors(const float4* __restrict__ reflections, const Atom* __restrict__ atoms,
                  const FormFactor* __restrict__ elements, const Symmetry* __restrict__ symmetries,
                  float2* __restrict__ factors, int reflection_count, int atom_count) {
    __shared__ Atom tile[TILE];
    int t = threadIdx.x, i = blockIdx.x * TILE + t;
    // A thread past the end still helps to load the tiles.
    float4 reflection = reflections[min(i, reflection_count - 1)];
    float3 miller = make_float3(reflection.x, reflection.y, reflection.z);
    float s2 = reflection.w;

    float scattering[ELEMENTS];
#pragma unroll
    for (int e = 0; e < ELEMENTS; e++) {
        float sum = elements[e].constant;
#pragma unroll
        for (int g = 0; g < 4; g++) sum += elements[e].heights[g] * expf(-elements[e].widths[g] * s2);
        scattering[e] = sum;
    }
    float3 indices[MATES];
    float offsets[MATES];
#pragma unroll
    for (int m = 0; m < MATES; m++) {
        const Symmetry s = symmetries[m];
        indices[m] = make_float3(dot_plus(miller, s.columns[0], 0.0f), dot_plus(miller, s.columns[1], 0.0f),
                                 dot_plus(miller, s.columns[2], 0.0f));
        offsets[m] = dot_plus(miller, s.shift, 0.0f);
    }

    float real = 0.0f, imaginary = 0.0f;
    for (int first = 0; first < atom_count; first += TILE) {
        int count = min(TILE, atom_count - first);
        if (t < count) tile[t] = atoms[first + t];
        __syncthreads();
        for (int a = 0; a < count; a++) {
            const Atom atom = tile[a];
            float weight = atom.occupancy * scattering[atom.element] * expf(-atom.b_factor * s2);
#pragma unroll
            for (int m = 0; m < MATES; m++) {
                float turns = dot_plus(indices[m], atom.position, offsets[m]);
                float sine, cosine;
                sincosf(TAU * (turns - floorf(turns)), &sine, &cosine);
                real += weight * cosine;
                imaginary += weight * sine;
            }
        }
        __syncthreads();
    }
    if (i < reflection_count) factors[i] = make_float2(real, imaginary);
}
