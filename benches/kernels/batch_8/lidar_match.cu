// Matches a lidar scan to a map of Gaussians in hashed voxels, by the normal distributions transform.
// A row of blocks has one candidate pose. Each block writes its part of the score, gradient and Hessian.

typedef unsigned long long u64;

constexpr int THREADS = 256;
// The score, six slopes, and the upper triangle of the Hessian.
constexpr int TERMS = 28;
constexpr u64 EMPTY = ~0ull;

__constant__ int3 NEIGHBOURS[7] = {{0, 0, 0},  {1, 0, 0}, {-1, 0, 0}, {0, 1, 0},
                                   {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};

// A mean and an inverse covariance.
struct Voxel { float3 mean; float xx, xy, xz, yy, yz, zz; };

__device__ __forceinline__ float3 weigh(const Voxel& c, float3 v) {
    return {c.xx * v.x + c.xy * v.y + c.xz * v.z, c.xy * v.x + c.yy * v.y + c.yz * v.z,
            c.xz * v.x + c.yz * v.y + c.zz * v.z};
}

// How a vector projects on the motions of a point: three shifts and three turns.
__device__ __forceinline__ void project(float3 p, float3 v, float* out) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
    out[3] = p.y * v.z - p.z * v.y;
    out[4] = p.z * v.x - p.x * v.z;
    out[5] = p.x * v.y - p.y * v.x;
}

// The slot of a cell in a table with linear probing, or -1.
__device__ __forceinline__ int find(const u64* __restrict__ keys, int mask, int x, int y, int z) {
    u64 key = (u64)(x & 0x1fffff) << 42 | (u64)(y & 0x1fffff) << 21 | (u64)(z & 0x1fffff);
    for (int slot = (int)(key * 0x9e3779b97f4a7c15ull >> 40) & mask;; slot = (slot + 1) & mask) {
        u64 found = keys[slot];
        if (found == key) return slot;
        if (found == EMPTY) return -1;
    }
}

// Fused, so that the voxel of a point does not depend on rounding.
__device__ __forceinline__ float turn(float4 row, float4 p) {
    return fmaf(row.x, p.x, fmaf(row.y, p.y, row.z * p.z));
}

// Lengths are in voxels, and a pose is the rows of a 3 by 4 matrix.
extern "C" __global__ void __launch_bounds__(THREADS)
lidar_match(const float4* __restrict__ points, const float4* __restrict__ poses, const u64* __restrict__ keys,
            const Voxel* __restrict__ voxels, float* __restrict__ sums, float sharpness, int n, int slots) {
    __shared__ float partials[THREADS / 32][TERMS];
    int t = threadIdx.x;
    float4 row_x = poses[3 * blockIdx.y], row_y = poses[3 * blockIdx.y + 1], row_z = poses[3 * blockIdx.y + 2];

    float terms[TERMS] = {};
    for (int i = blockIdx.x * THREADS + t; i < n; i += gridDim.x * THREADS) {
        float4 p = points[i];
        float3 turned = {turn(row_x, p), turn(row_y, p), turn(row_z, p)};
        float3 placed = {turned.x + row_x.w, turned.y + row_y.w, turned.z + row_z.w};
        int3 cell = {__float2int_rd(placed.x), __float2int_rd(placed.y), __float2int_rd(placed.z)};
        float3 motions[6] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1},
                             {0, -turned.z, turned.y}, {turned.z, 0, -turned.x}, {-turned.y, turned.x, 0}};
        for (int k = 0; k < 7; k++) {
            int3 step = NEIGHBOURS[k];
            int slot = find(keys, slots - 1, cell.x + step.x, cell.y + step.y, cell.z + step.z);
            if (slot < 0) continue;
            Voxel voxel = voxels[slot];
            float3 error = {placed.x - voxel.mean.x, placed.y - voxel.mean.y, placed.z - voxel.mean.z};
            float3 pull = weigh(voxel, error);
            float weight = p.w * expf(-sharpness * (error.x * pull.x + error.y * pull.y + error.z * pull.z));
            terms[0] += weight;
            float along[6];
            project(turned, pull, along);
#pragma unroll
            for (int j = 0; j < 6; j++) terms[1 + j] += weight * along[j];
            int next = 7;
#pragma unroll
            for (int row = 0; row < 6; row++) {
                project(turned, weigh(voxel, motions[row]), along);
#pragma unroll
                for (int column = row; column < 6; column++) terms[next++] += weight * along[column];
            }
        }
    }

#pragma unroll
    for (int j = 0; j < TERMS; j++) {
        float sum = terms[j];
#pragma unroll
        for (int bit = 16; bit > 0; bit >>= 1) sum += __shfl_xor_sync(~0u, sum, bit);
        if ((t & 31) == 0) partials[t >> 5][j] = sum;
    }
    __syncthreads();
    if (t < TERMS) {
        float sum = 0.0f;
#pragma unroll
        for (int warp = 0; warp < THREADS / 32; warp++) sum += partials[warp][t];
        sums[(blockIdx.y * gridDim.x + blockIdx.x) * TERMS + t] = sum;
    }
}
