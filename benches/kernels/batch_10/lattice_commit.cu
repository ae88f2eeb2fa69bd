// The commitment of an ML-DSA-44 signature: a key's matrix of polynomials times a masking vector, by the NTT.

constexpr int Q = 8380417;
constexpr unsigned Q_INVERSE = 58728449;
constexpr int SCALE = 41978;
constexpr int DEGREE = 256, RANK = 4, THREADS = DEGREE / 2;

// a * b / 2^32 modulo Q, between -Q and Q.
__device__ __forceinline__ int montgomery(int a, int b) {
    long long product = (long long)a * b;
    int multiple = (int)((unsigned)product * Q_INVERSE);
    return (int)((product - (long long)multiple * Q) >> 32);
}

extern "C" __global__ void __launch_bounds__(THREADS)
lattice_commit(const int* __restrict__ matrices, const int* __restrict__ keys, const int* __restrict__ masks,
               const int* __restrict__ roots, int* __restrict__ commitments) {
    __shared__ int work[RANK][DEGREE];
    int signature = blockIdx.x, t = threadIdx.x;
    const int* mask = masks + signature * RANK * DEGREE;
#pragma unroll
    for (int p = 0; p < RANK; p++) {
        work[p][t] = mask[p * DEGREE + t];
        work[p][t + THREADS] = mask[p * DEGREE + t + THREADS];
    }
    __syncthreads();

#pragma unroll
    for (int level = 7; level >= 0; level--) {
        int gap = 1 << level, low = t + (t >> level) * gap;
        int root = roots[(THREADS + t) >> level];
#pragma unroll
        for (int p = 0; p < RANK; p++) {
            int a = work[p][low], twisted = montgomery(root, work[p][low + gap]);
            work[p][low] = a + twisted;
            work[p][low + gap] = a - twisted;
        }
        __syncthreads();
    }

    const int* matrix = matrices + keys[signature] * RANK * RANK * DEGREE;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        int i = t + half * THREADS;
        int y[RANK];
#pragma unroll
        for (int column = 0; column < RANK; column++) y[column] = work[column][i];
#pragma unroll
        for (int row = 0; row < RANK; row++) {
            int sum = 0;
#pragma unroll
            for (int column = 0; column < RANK; column++)
                sum += montgomery(matrix[(row * RANK + column) * DEGREE + i], y[column]);
            work[row][i] = sum - ((sum + (1 << 22)) >> 23) * Q;
        }
    }
    __syncthreads();

#pragma unroll
    for (int level = 0; level < 8; level++) {
        int gap = 1 << level, low = t + (t >> level) * gap;
        int root = -roots[(DEGREE - 1 - t) >> level];
#pragma unroll
        for (int p = 0; p < RANK; p++) {
            int a = work[p][low], b = work[p][low + gap];
            work[p][low] = a + b;
            work[p][low + gap] = montgomery(root, a - b);
        }
        __syncthreads();
    }

    int* out = commitments + signature * RANK * DEGREE;
#pragma unroll
    for (int p = 0; p < RANK; p++) {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            int i = t + half * THREADS;
            int value = montgomery(SCALE, work[p][i]);
            out[p * DEGREE + i] = value < 0 ? value + Q : value;
        }
    }
}
