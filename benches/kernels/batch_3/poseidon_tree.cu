// One level of a Merkle tree, compressed by a Poseidon2 permutation of sixteen BabyBear elements.
constexpr unsigned P = 0x78000001u, P_INVERSE = 0x88000001u;
constexpr int WIDTH = 16, DIGEST = 8;

struct Felt {
    unsigned value;
};

struct Constants {
    Felt opening[4][WIDTH], closing[4][WIDTH], diagonal[WIDTH], partial[13];
};

static __device__ __forceinline__ Felt operator+(Felt a, Felt b) {
    unsigned sum = a.value + b.value;
    return {min(sum, sum - P)};
}

static __device__ __forceinline__ Felt operator*(Felt a, Felt b) {
    unsigned long long product = (unsigned long long)a.value * b.value;
    unsigned difference = unsigned(product >> 32) - __umulhi(unsigned(product) * P_INVERSE, P);
    return {min(difference, difference + P)};
}

static __device__ __forceinline__ Felt seventh_power(Felt x) {
    Felt square = x * x;
    return (square * x) * (square * square);
}

static __device__ __forceinline__ void mix(Felt *state) {
#pragma unroll
    for (int i = 0; i < WIDTH; i += 4) {
        Felt a = state[i], b = state[i + 1], c = state[i + 2], d = state[i + 3];
        Felt ab = a + b, cd = c + d, all = ab + cd, with_b = all + b, with_d = all + d;
        state[i] = with_b + ab;
        state[i + 1] = with_b + (c + c);
        state[i + 2] = with_d + cd;
        state[i + 3] = with_d + (a + a);
    }
    Felt sums[4];
#pragma unroll
    for (int i = 0; i < 4; i++) sums[i] = state[i] + state[i + 4] + state[i + 8] + state[i + 12];
#pragma unroll
    for (int i = 0; i < WIDTH; i++) state[i] = state[i] + sums[i % 4];
}

static __device__ __forceinline__ void full_rounds(Felt *state, const Felt (*rounds)[WIDTH]) {
    for (int round = 0; round < 4; round++) {
#pragma unroll
        for (int i = 0; i < WIDTH; i++) state[i] = seventh_power(state[i] + rounds[round][i]);
        mix(state);
    }
}

extern "C" __global__ void __launch_bounds__(256)
poseidon_tree(const Felt *__restrict__ children, const Constants *__restrict__ constants, Felt *__restrict__ out,
              int n) {
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= n) return;
    Felt state[WIDTH];
#pragma unroll
    for (int i = 0; i < WIDTH; i++) state[i] = children[node * WIDTH + i];
    mix(state);
    full_rounds(state, constants->opening);
    for (int round = 0; round < 13; round++) {
        state[0] = seventh_power(state[0] + constants->partial[round]);
        Felt sum = state[0];
#pragma unroll
        for (int i = 1; i < WIDTH; i++) sum = sum + state[i];
#pragma unroll
        for (int i = 0; i < WIDTH; i++) state[i] = state[i] * constants->diagonal[i] + sum;
    }
    full_rounds(state, constants->closing);
#pragma unroll
    for (int i = 0; i < DIGEST; i++) out[node * DIGEST + i] = state[i];
}
