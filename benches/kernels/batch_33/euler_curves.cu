// How the Euler characteristic of a scanned porous sample changes at each grey level, as a threshold rises. A voxel brings
// in those of its faces, edges and corners that no earlier voxel has. A thread walks down a column.

constexpr int LEVELS = 256;
constexpr int CENTRE = 13;
constexpr int OUTSIDE = LEVELS;

// A face, an edge or a corner of a voxel, or its inside: a bit for each voxel of the neighbourhood that has it, and 1 if
// its dimension is even, or else -1.
struct Part {
    unsigned sharers;
    int sign;
};

__device__ __forceinline__ constexpr Part part_at(int i) {
    Part part{1u << CENTRE, -1};
#pragma unroll
    for (int stride = 1; stride < 27; stride *= 3) {
        const int side = i / stride % 3;
        if (side == 0) part = {part.sharers | part.sharers >> stride, -part.sign};
        if (side == 2) part = {part.sharers | part.sharers << stride, -part.sign};
    }
    return part;
}

extern "C" __global__ void __launch_bounds__(256)
    euler_curves(const unsigned char* __restrict__ voxels, int* __restrict__ changes, int width, int height, int depth) {
    __shared__ int local[LEVELS];
    const int t = threadIdx.y * 32 + threadIdx.x;
    local[t] = 0;
    __syncthreads();

    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x < width && y < height) {
        int window[27];
        auto advance = [&](int z) {
#pragma unroll
            for (int i = 0; i < 18; i++) window[i] = window[i + 9];
#pragma unroll
            for (int i = 0; i < 9; i++) {
                const int row = y + i / 3 - 1, column = x + i % 3 - 1;
                const bool inside = z < depth && row >= 0 && row < height && column >= 0 && column < width;
                window[18 + i] = inside ? voxels[(z * height + row) * width + column] : OUTSIDE;
            }
        };
#pragma unroll
        for (int i = 0; i < 27; i++) window[i] = OUTSIDE;
        advance(0);
        for (int z = 0; z < depth; z++) {
            advance(z + 1);
            const int level = window[CENTRE];
            // Of two voxels of one level, the first in memory is the earlier.
            unsigned earlier = 0;
#pragma unroll
            for (int i = 0; i < 27; i++) earlier |= (unsigned)(i < CENTRE ? window[i] <= level : window[i] < level) << i;
            int change = 0;
#pragma unroll
            for (int i = 0; i < 27; i++) {
                const Part part = part_at(i);
                if ((part.sharers & earlier) == 0) change += part.sign;
            }
            if (change != 0) atomicAdd(&local[level], change);
        }
    }
    __syncthreads();

    if (local[t] != 0) atomicAdd(&changes[t], local[t]);
}
