// A matrix times a vector: one warp for each row, reduced by shuffles.

extern "C" __global__ void matvec(const float* __restrict__ matrix, const float* __restrict__ x,
                                  float* __restrict__ out, int columns) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0.0f;
    for (int column = lane; column < columns; column += 32) sum += matrix[row * columns + column] * x[column];
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (lane == 0) out[row] = sum;
}
