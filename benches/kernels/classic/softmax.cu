// Softmax with one warp for each row.

extern "C" __global__ void softmax(const float* __restrict__ input, float* __restrict__ out, int columns) {
    int start = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * columns, lane = threadIdx.x % 32;
    const float* row = input + start;
    float max = -INFINITY;
    for (int column = lane; column < columns; column += 32) max = fmaxf(max, row[column]);
    for (int mask = 16; mask > 0; mask /= 2) max = fmaxf(max, __shfl_xor_sync(0xffffffff, max, mask));
    float sum = 0.0f;
    for (int column = lane; column < columns; column += 32) sum += expf(row[column] - max);
    for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(0xffffffff, sum, mask);
    for (int column = lane; column < columns; column += 32) out[start + column] = expf(row[column] - max) / sum;
}
