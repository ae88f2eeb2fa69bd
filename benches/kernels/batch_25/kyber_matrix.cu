// Expands the seeds of ML-KEM-768 keys into their public matrices, by rejection sampling from SHAKE128.

typedef unsigned long long u64;

constexpr int THREADS = 64, RANK = 3, DEGREE = 256, MODULUS = 3329;
// The words of the state that SHAKE128 gives out.
constexpr int RATE = 21;

__constant__ u64 ROUND_CONSTANTS[24] = {
    0x0000000000000001ull, 0x0000000000008082ull, 0x800000000000808aull, 0x8000000080008000ull,
    0x000000000000808bull, 0x0000000080000001ull, 0x8000000080008081ull, 0x8000000000008009ull,
    0x000000000000008aull, 0x0000000000000088ull, 0x0000000080008009ull, 0x000000008000000aull,
    0x000000008000808bull, 0x800000000000008bull, 0x8000000000008089ull, 0x8000000000008003ull,
    0x8000000000008002ull, 0x8000000000000080ull, 0x000000000000800aull, 0x800000008000000aull,
    0x8000000080008081ull, 0x8000000000008080ull, 0x0000000080000001ull, 0x8000000080008008ull,
};

__device__ __forceinline__ u64 rotate_left(u64 word, int by) { return word << by | word >> (-by & 63); }

__device__ __forceinline__ void keccak(u64 (&state)[25]) {
    constexpr int ROTATIONS[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                   25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
    for (int round = 0; round < 24; round++) {
        u64 parity[5], moved[25];
#pragma unroll
        for (int x = 0; x < 5; x++) parity[x] = state[x] ^ state[5 + x] ^ state[10 + x] ^ state[15 + x] ^ state[20 + x];
#pragma unroll
        for (int x = 0; x < 5; x++) {
            u64 effect = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
#pragma unroll
            for (int y = 0; y < 5; y++)
                moved[5 * ((2 * x + 3 * y) % 5) + y] = rotate_left(state[5 * y + x] ^ effect, ROTATIONS[5 * y + x]);
        }
#pragma unroll
        for (int y = 0; y < 25; y += 5) {
#pragma unroll
            for (int x = 0; x < 5; x++) state[y + x] = moved[y + x] ^ (~moved[y + (x + 1) % 5] & moved[y + (x + 2) % 5]);
        }
        state[0] ^= ROUND_CONSTANTS[round];
    }
}

__device__ __forceinline__ void sample(const u64 *__restrict__ seed, int row, int column, unsigned short *coefficients) {
    u64 state[25] = {seed[0], seed[1], seed[2], seed[3], (u64)(column | row << 8 | 0x1f << 16)};
    state[RATE - 1] = 1ull << 63;

    int filled = 0;
    while (filled < DEGREE) {
        keccak(state);
        // Three words hold sixteen candidates of twelve bits.
#pragma unroll
        for (int w = 0; w < RATE; w += 3) {
            u64 a = state[w], b = state[w + 1], c = state[w + 2];
            u64 bits[4] = {a, a >> 48 | b << 16, b >> 32 | c << 32, c >> 16};
#pragma unroll
            for (int k = 0; k < 16; k++) {
                int candidate = bits[k / 4] >> 12 * (k % 4) & 0xfff;
                if (candidate < MODULUS && filled < DEGREE) coefficients[filled++] = candidate;
            }
        }
    }
}

// A thread samples one polynomial, and the block writes them out together, two coefficients to a word.
extern "C" __global__ void __launch_bounds__(THREADS)
kyber_matrix(const u64 *__restrict__ seeds, unsigned *__restrict__ polynomials, int count) {
    // The rows are padded, against bank conflicts.
    __shared__ __align__(4) unsigned short staged[THREADS][DEGREE + 2];
    int t = threadIdx.x, first = blockIdx.x * THREADS, index = first + t;
    if (index < count) sample(seeds + index / (RANK * RANK) * 4, index / RANK % RANK, index % RANK, staged[t]);
    __syncthreads();

    int rows = min(count - first, THREADS);
    for (int p = 0; p < rows; p++) {
#pragma unroll
        for (int k = 0; k < DEGREE / 2; k += THREADS) {
            int i = k + t;
            polynomials[(first + p) * (DEGREE / 2) + i] = staged[p][2 * i] | (unsigned)staged[p][2 * i + 1] << 16;
        }
    }
}
