// Layer normalisation with one block of 256 threads for each row.

static __device__ float block_sum(float value) {
    __shared__ float partial[8];
    int t = threadIdx.x;
    for (int mask = 16; mask > 0; mask /= 2) value += __shfl_xor_sync(0xffffffff, value, mask);
    if (t % 32 == 0) partial[t / 32] = value;
    __syncthreads();
    float sum = 0.0f;
    for (int i = 0; i < 8; i++) sum += partial[i];
    __syncthreads();
    return sum;
}

extern "C" __global__ void layer_norm(const float* __restrict__ input, const float* __restrict__ gain,
                                      const float* __restrict__ bias, float* __restrict__ out, int columns) {
    int start = blockIdx.x * columns, t = threadIdx.x;
    float sum = 0.0f, squares = 0.0f;
    for (int c = t; c < columns; c += 256) sum += input[start + c];
    float mean = block_sum(sum) / columns;
    for (int c = t; c < columns; c += 256) squares += (input[start + c] - mean) * (input[start + c] - mean);
    float scale = 1.0f / sqrtf(block_sum(squares) / columns + 1e-5f);
    for (int c = t; c < columns; c += 256) out[start + c] = (input[start + c] - mean) * scale * gain[c] + bias[c];
}
