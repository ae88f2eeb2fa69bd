// Implicit-feedback alternating least squares: a warp refits a user's factors by conjugate gradients.
constexpr int RANK = 32, STEPS = 4;
constexpr unsigned FULL_MASK = 0xffffffffu;

static __device__ __forceinline__ float dot(float a, float b) {
    float sum = a * b;
#pragma unroll
    for (int delta = 16; delta > 0; delta /= 2) sum += __shfl_xor_sync(FULL_MASK, sum, delta);
    return sum;
}

extern "C" __global__ void __launch_bounds__(128)
als_update(const int *__restrict__ starts, const int *__restrict__ items, const float *__restrict__ plays,
           const float *__restrict__ item_factors, const float *__restrict__ gram, float *__restrict__ out, int n,
           float alpha) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n) return;
    int user = index / RANK, lane = threadIdx.x % RANK;

    float row[RANK], residual = 0.0f;
#pragma unroll
    for (int j = 0; j < RANK; j++) row[j] = gram[j * RANK + lane];
    for (int k = starts[user], end = starts[user + 1]; k < end; k++) {
        float y = item_factors[items[k] * RANK + lane];
        float weighted = alpha * plays[k] * y;
        residual += y + weighted;
#pragma unroll
        for (int j = 0; j < RANK; j++) row[j] += weighted * __shfl_sync(FULL_MASK, y, j);
    }

    float solution = 0.0f, direction = residual, norm = dot(residual, residual);
    for (int i = 0; i < STEPS; i++) {
        float product = 0.0f;
#pragma unroll
        for (int j = 0; j < RANK; j++) product += row[j] * __shfl_sync(FULL_MASK, direction, j);
        float step = norm / (dot(direction, product) + 1e-20f);
        solution += step * direction;
        residual -= step * product;
        float next = dot(residual, residual);
        direction = residual + next / (norm + 1e-20f) * direction;
        norm = next;
    }
    out[index] = solution;
}
