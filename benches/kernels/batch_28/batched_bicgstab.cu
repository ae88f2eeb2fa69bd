// Solves many small sparse systems of one pattern by BiCGSTAB with Jacobi's preconditioner. A block takes a system, and
// a thread a row.

constexpr int MOST_ROWS = 256;

__device__ __forceinline__ double dot(double a, double b) {
    __shared__ double partials[MOST_ROWS / 32];
    double x = a * b;
#pragma unroll
    for (int step = 16; step > 0; step >>= 1) x += __shfl_xor_sync(0xffffffff, x, step);
    if ((threadIdx.x & 31) == 0) partials[threadIdx.x >> 5] = x;
    __syncthreads();
    double total = partials[0];
#pragma unroll
    for (int w = 1; w < MOST_ROWS / 32; w++) total += partials[w];
    __syncthreads();
    return total;
}

// One row of the product with the vector of which each thread brings its element. The matrix is in ELLPACK form, stored
// slot by slot. The first slot is the diagonal, and a negative column is padding.
__device__ __forceinline__ double times(const int* __restrict__ columns, const double* __restrict__ values, int entries,
                                        int rows, double element) {
    __shared__ double operand[MOST_ROWS];
    const int row = threadIdx.x;
    operand[row] = element;
    __syncthreads();
    double sum = 0.0;
    if (row < rows) {
        for (int at = row; at < entries; at += rows) {
            const int column = columns[at];
            if (column >= 0) sum += values[at] * operand[column];
        }
    }
    return sum;
}

extern "C" __global__ void __launch_bounds__(MOST_ROWS)
batched_bicgstab(const int* __restrict__ columns, int entries, const double* __restrict__ values,
                 const double* __restrict__ right_sides, float* __restrict__ solutions, int rows, int most_iterations,
                 float tolerance) {
    const int system = blockIdx.x, row = threadIdx.x;
    values += system * entries;
    const double shadow = row < rows ? right_sides[system * rows + row] : 0.0;
    const double inverse_diagonal = row < rows ? 1.0 / values[row] : 0.0;
    const double goal = (double)tolerance * tolerance * dot(shadow, shadow);

    double x = 0.0, r = shadow, p = 0.0, v = 0.0, last_rho = 1.0, alpha = 1.0, omega = 1.0;
    for (int iteration = 0; iteration < most_iterations; iteration++) {
        const double rho = dot(shadow, r);
        p = r + (rho / last_rho) * (alpha / omega) * (p - omega * v);
        const double y = inverse_diagonal * p;
        v = times(columns, values, entries, rows, y);
        alpha = rho / dot(shadow, v);
        const double s = r - alpha * v, z = inverse_diagonal * s;
        const double t = times(columns, values, entries, rows, z);
        const double along = dot(t, s);
        omega = along / dot(t, t);
        x += alpha * y + omega * z;
        r = s - omega * t;
        last_rho = rho;
        if (dot(r, r) <= goal) break;
    }
    if (row < rows) solutions[system * rows + row] = (float)x;
}
