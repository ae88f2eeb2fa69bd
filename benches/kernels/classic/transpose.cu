// Transposition through a tile in shared memory, by blocks of 32 x 8 threads.

extern "C" __global__ void transpose(const float* __restrict__ input, float* __restrict__ out, int n) {
    __shared__ float tile[32][33];
    int tx = threadIdx.x, ty = threadIdx.y;
    int bx = blockIdx.x * 32, by = blockIdx.y * 32;
    for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = input[(by + ty + j) * n + bx + tx];
    __syncthreads();
    for (int j = 0; j < 32; j += 8) out[(bx + ty + j) * n + by + tx] = tile[tx][ty + j];
}
