// How knotted ring polymers are, by Gauss's double integral over their segments, a block to each ring.

constexpr int BEADS = 128;
constexpr float PI = 3.14159265f;

__device__ __forceinline__ float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }

__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ __forceinline__ float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

__device__ __forceinline__ float3 direction(float3 a) {
    float scale = rsqrtf(dot(a, a));
    return make_float3(scale * a.x, scale * a.y, scale * a.z);
}

// Half the signed area of a triangle on the unit sphere.
__device__ __forceinline__ float half_area(float3 a, float3 b, float3 c) {
    return atan2f(dot(a, cross(b, c)), 1.0f + dot(a, b) + dot(b, c) + dot(c, a));
}

// Gives each ring's writhe, its average crossing number, and its length.
extern "C" __global__ void __launch_bounds__(BEADS)
polymer_writhe(const float3* __restrict__ rings, float* __restrict__ shapes) {
    __shared__ float3 ring[BEADS];
    __shared__ float partial[3][BEADS / 32];
    int i = threadIdx.x;
    ring[i] = rings[blockIdx.x * BEADS + i];
    __syncthreads();

    float3 tail = ring[i], head = ring[(i + 1) & (BEADS - 1)], to = ring[(i + 2) & (BEADS - 1)];

    // Each segment takes those up to half way round, where two segments share each pair.
    float writhe = 0.0f, crossings = 0.0f;
    float3 a = direction(to - tail), b = direction(to - head);
    for (int apart = 2; apart <= BEADS / 2; apart++) {
        to = ring[(i + apart + 1) & (BEADS - 1)];
        float3 d = direction(to - tail), c = direction(to - head);
        float area = (apart == BEADS / 2 ? 0.5f : 1.0f) * (half_area(a, b, c) + half_area(a, c, d));
        writhe += area;
        crossings += fabsf(area);
        a = d;
        b = c;
    }

    float3 bond = head - tail;
    float totals[3] = {writhe / PI, crossings / PI, sqrtf(dot(bond, bond))};
#pragma unroll
    for (int k = 0; k < 3; k++) {
#pragma unroll
        for (int offset = 16; offset > 0; offset >>= 1) totals[k] += __shfl_xor_sync(~0u, totals[k], offset);
        if (i % 32 == 0) partial[k][i / 32] = totals[k];
    }
    __syncthreads();
    if (i < 3) shapes[3 * blockIdx.x + i] = partial[i][0] + partial[i][1] + partial[i][2] + partial[i][3];
}
