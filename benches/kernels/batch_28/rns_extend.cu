// The base extension of homomorphic key switching: each coefficient, given modulo eight primes, is found modulo others.
// A polynomial has a row of coefficients for each prime.

typedef unsigned long long u64;
typedef unsigned __int128 u128;

constexpr int SOURCES = 8;

struct Source {
    u64 prime, inverse, quotient;
};

struct Target {
    u64 prime, ratio[2], cofactors[SOURCES];
};

// Finishes a reduction whose quotient may be one too small.
__device__ __forceinline__ u64 finish(u64 x, u64 quotient, u64 prime) {
    const u64 rest = x - quotient * prime;
    return rest >= prime ? rest - prime : rest;
}

// Shoup's product with the inverse.
__device__ __forceinline__ u64 scale(const Source& source, u64 x) {
    return finish(x * source.inverse, __umul64hi(x, source.quotient), source.prime);
}

// Barrett's reduction.
__device__ __forceinline__ u64 reduce(const Target& target, u128 x) {
    const u64 low = (u64)x, top = (u64)(x >> 64);
    const u128 middle = (u128)low * target.ratio[1] + (u128)top * target.ratio[0] + __umul64hi(low, target.ratio[0]);
    return finish(low, top * target.ratio[1] + (u64)(middle >> 64), target.prime);
}

extern "C" __global__ void rns_extend(const u64* __restrict__ input, const Source* __restrict__ sources,
                                      const Target* __restrict__ targets, int target_count, u64* __restrict__ output,
                                      int degree) {
    const int n = blockIdx.x * blockDim.x + threadIdx.x, polynomial = blockIdx.y;
    if (n >= degree) return;

    u64 digits[SOURCES];
#pragma unroll
    for (int i = 0; i < SOURCES; i++) digits[i] = scale(sources[i], input[(polynomial * SOURCES + i) * degree + n]);

    for (int j = 0; j < target_count; j++) {
        const Target& target = targets[j];
        u128 sum = 0;
#pragma unroll
        for (int i = 0; i < SOURCES; i++) sum += (u128)digits[i] * target.cofactors[i];
        output[(polynomial * target_count + j) * degree + n] = reduce(target, sum);
    }
}
