// The joint histograms of two scans' intensities, for registration by mutual information: one for each trial pose of the
// moving scan. A warp takes rows of the fixed scan, and a block counts in shared memory.

constexpr int BINS = 64, THREADS = 256, WARPS = THREADS / 32;

// An affine map of voxel coordinates, with 16 bits of fraction.
struct Pose {
    int rows[3][4];
};

__device__ __forceinline__ unsigned blend(unsigned low, unsigned high, unsigned share) {
    return low * (256 - share) + high * share;
}

// Voxels of the fixed scan that are zero lie outside the patient.
extern "C" __global__ void __launch_bounds__(THREADS)
    joint_histogram(const unsigned char* __restrict__ fixed, const unsigned char* __restrict__ moving,
                    const Pose* __restrict__ poses, unsigned* __restrict__ histograms, int width, int height, int depth) {
    __shared__ unsigned counts[BINS * BINS];
    const int t = threadIdx.x;
    for (int bin = t; bin < BINS * BINS; bin += THREADS) counts[bin] = 0;
    __syncthreads();

    const Pose pose = poses[blockIdx.y];
    const int slice = width * height;
    for (int row = blockIdx.x * WARPS + (t >> 5); row < height * depth; row += gridDim.x * WARPS) {
        const int y = row % height, z = row / height;
        for (int x = t & 31; x < width; x += 32) {
            const unsigned here = fixed[row * width + x];
            if (here == 0) continue;
            int point[3];
#pragma unroll
            for (int k = 0; k < 3; k++) {
                point[k] = pose.rows[k][0] * x + pose.rows[k][1] * y + pose.rows[k][2] * z + pose.rows[k][3];
            }
            const int cx = point[0] >> 16, cy = point[1] >> 16, cz = point[2] >> 16;
            if ((unsigned)cx >= width - 1 || (unsigned)cy >= height - 1 || (unsigned)cz >= depth - 1) continue;
            const unsigned u = point[0] >> 8 & 255, v = point[1] >> 8 & 255, w = point[2] >> 8 & 255;
            const unsigned char* near = moving + (cz * slice + cy * width + cx);
            const unsigned char* far = near + slice;
            const unsigned low = blend(blend(near[0], near[1], u), blend(near[width], near[width + 1], u), v);
            const unsigned high = blend(blend(far[0], far[1], u), blend(far[width], far[width + 1], u), v);
            const unsigned there = blend(low, high, w) >> 24;
            atomicAdd(&counts[here / 4 * BINS + there / 4], 1);
        }
    }
    __syncthreads();

    for (int bin = t; bin < BINS * BINS; bin += THREADS) {
        const unsigned count = counts[bin];
        if (count > 0) atomicAdd(&histograms[blockIdx.y * BINS * BINS + bin], count);
    }
}
