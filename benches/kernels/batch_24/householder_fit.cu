// Solves many small linear least-squares problems by Householder QR, with a warp for each and a lane for each row.

constexpr int ROWS = 32, N = 12;
constexpr unsigned ALL = 0xffffffffu;

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int step = 16; step > 0; step >>= 1) value += __shfl_xor_sync(ALL, value, step);
    return value;
}

extern "C" __global__ void __launch_bounds__(128)
householder_fit(const float *__restrict__ problems, float *__restrict__ fits, int count) {
    const int index = (blockIdx.x * blockDim.x + threadIdx.x) / ROWS, lane = threadIdx.x % ROWS;
    if (index >= count) return;
    float row[N + 1];
#pragma unroll
    for (int column = 0; column <= N; column++) row[column] = problems[(index * (N + 1) + column) * ROWS + lane];

#pragma unroll
    for (int k = 0; k < N; k++) {
        const float entry = lane >= k ? row[k] : 0.0f;
        const float head = __shfl_sync(ALL, entry, k);
        const float diagonal = -copysignf(sqrtf(warp_sum(entry * entry)), head);
        if (diagonal == 0.0f) continue;
        const float normal = lane == k ? head - diagonal : entry;
        const float scale = 1.0f / (diagonal * (head - diagonal));
#pragma unroll
        for (int j = k + 1; j <= N; j++) row[j] += scale * warp_sum(normal * row[j]) * normal;
        if (lane == k) row[k] = diagonal;
    }

    float rest = row[N];
    float result = sqrtf(warp_sum(lane >= N ? rest * rest : 0.0f) / (ROWS - N));
#pragma unroll
    for (int k = N - 1; k >= 0; k--) {
        const float numerator = __shfl_sync(ALL, rest, k), diagonal = __shfl_sync(ALL, row[k], k);
        const float coefficient = diagonal == 0.0f ? 0.0f : numerator / diagonal;
        rest -= coefficient * row[k];
        if (lane == k) result = coefficient;
    }
    if (lane <= N) fits[index * (N + 1) + lane] = result;
}
