// Solves many dense systems of 32 equations by Gaussian elimination with partial pivoting. A warp has a system and a
// lane an equation. Equations never move: each remembers the step at which it was the pivot.

constexpr int ORDER = 32;
constexpr unsigned FULL = 0xffffffffu;

struct System {
    double columns[ORDER][ORDER];
    double right[ORDER];
};

// The lowest lane for which `holds` is true.
__device__ __forceinline__ int first_lane(bool holds) { return __ffs(__ballot_sync(FULL, holds)) - 1; }

__device__ __forceinline__ double warp_max(double x) {
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) x = fmax(x, __shfl_xor_sync(FULL, x, distance));
    return x;
}

// A singular system's solution is NaN.
extern "C" __global__ void __launch_bounds__(128)
    pivoted_solve(const System* __restrict__ systems, int count, float* __restrict__ solutions) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >> 5 >= count) return;
    const System& system = systems[i >> 5];
    const int lane = threadIdx.x & 31;
    double row[ORDER];
#pragma unroll
    for (int k = 0; k < ORDER; k++) row[k] = system.columns[k][lane];
    double right = system.right[lane];
    int pivot_at = -1;

#pragma unroll
    for (int k = 0; k < ORDER; k++) {
        const double size = pivot_at < 0 ? fabs(row[k]) : 0.0;
        const double largest = warp_max(size);
        if (largest == 0.0) {
            solutions[i] = __int_as_float(0x7fc00000);
            return;
        }
        const int pivot = first_lane(size == largest);
        const double inverse = 1.0 / __shfl_sync(FULL, row[k], pivot);
        if (lane == pivot) {
            pivot_at = k;
            // Substitution needs only the diagonal's inverse.
            row[k] = inverse;
        }
        const double factor = pivot_at < 0 ? row[k] * inverse : 0.0;
#pragma unroll
        for (int j = k + 1; j < ORDER; j++) row[j] -= factor * __shfl_sync(FULL, row[j], pivot);
        right -= factor * __shfl_sync(FULL, right, pivot);
    }

    double own = 0.0;
#pragma unroll
    for (int k = ORDER - 1; k >= 0; k--) {
        const double unknown = __shfl_sync(FULL, right * row[k], first_lane(pivot_at == k));
        right -= row[k] * unknown;
        if (lane == k) own = unknown;
    }
    solutions[i] = (float)own;
}
