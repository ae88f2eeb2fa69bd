// Full-search motion estimation: a block to a macroblock, and a thread to each of 16 by 16 vectors.

constexpr int SIZE = 16, RANGE = 8, WINDOW = SIZE + 2 * RANGE, WARPS = SIZE * SIZE / 32;

struct Motion {
    short dx, dy;
    unsigned cost;
};

__device__ __forceinline__ unsigned code_length(int value) { return 2 * (31 - __clz(2 * abs(value) + 1)) + 1; }

extern "C" __global__ void motion_search(const unsigned char *__restrict__ frame,
                                         const unsigned char *__restrict__ reference,
                                         Motion *__restrict__ motions, int width, int height, unsigned lambda) {
    __shared__ unsigned char block[SIZE][SIZE], area[WINDOW][WINDOW];
    __shared__ unsigned minima[WARPS];
    int tx = threadIdx.x, ty = threadIdx.y, bx = blockIdx.x, by = blockIdx.y;
    int rank = ty * SIZE + tx;

    block[ty][tx] = frame[(by * SIZE + ty) * width + bx * SIZE + tx];
#pragma unroll
    for (int j = 0; j < WINDOW; j += SIZE) {
#pragma unroll
        for (int i = 0; i < WINDOW; i += SIZE) {
            int x = min(max(bx * SIZE + tx + i - RANGE, 0), width - 1);
            int y = min(max(by * SIZE + ty + j - RANGE, 0), height - 1);
            area[ty + j][tx + i] = reference[y * width + x];
        }
    }
    __syncthreads();

    unsigned cost = lambda * (code_length(tx - RANGE) + code_length(ty - RANGE));
    for (int y = 0; y < SIZE; y++) {
#pragma unroll
        for (int x = 0; x < SIZE; x++) cost += abs(block[y][x] - area[ty + y][tx + x]);
    }

    unsigned best = __reduce_min_sync(0xffffffff, cost << 8 | rank);
    if (rank % 32 == 0) minima[rank / 32] = best;
    __syncthreads();

    if (rank == 0) {
#pragma unroll
        for (int w = 1; w < WARPS; w++) best = min(best, minima[w]);
        int winner = best & 0xff;
        motions[by * (width / SIZE) + bx] = {short(winner % SIZE - RANGE), short(winner / SIZE - RANGE), best >> 8};
    }
}
