// The distance from each 64-bit number to the next prime, by trial division and Miller-Rabin tests.

typedef unsigned long long u64;

// With 2, these decide every 64-bit number.
__constant__ u64 WITNESSES[6] = {325, 9375, 28178, 450775, 9780504, 1795265022};

// An odd prime, as its inverse modulo 2^64 and the greatest quotient of a division by it.
struct __align__(16) Divisor {
    u64 inverse, limit;
};

// Arithmetic in Montgomery's form, modulo an odd number below 2^63.
struct Montgomery {
    u64 modulus, inverse, one;

    __device__ void set(u64 n) {
        modulus = n;
        inverse = (3 * n) ^ 2;
#pragma unroll
        for (int i = 0; i < 4; i++) inverse *= 2 - n * inverse;
        one = (0 - n) % n;
    }

    __device__ u64 twice(u64 a) const { return 2 * a >= modulus ? 2 * a - modulus : 2 * a; }

    __device__ u64 multiply(u64 a, u64 b) const {
        u64 high = __umul64hi(a, b), excess = __umul64hi(a * b * inverse, modulus);
        return high < excess ? high - excess + modulus : high - excess;
    }

    // The strong test, to the base that `times_base` multiplies by.
    template <typename F> __device__ bool passes(F times_base) const {
        int twos = __ffsll(modulus - 1) - 1;
        u64 odd = (modulus - 1) >> twos, x = one;
        for (int bit = 63 - __clzll(odd); bit >= 0; bit--) {
            x = multiply(x, x);
            if ((odd >> bit) & 1) x = times_base(x);
        }
        u64 minus_one = modulus - one;
        if (x == one || x == minus_one) return true;
        for (int i = 1; i < twos; i++) {
            x = multiply(x, x);
            if (x == minus_one) return true;
        }
        return false;
    }
};

__device__ __forceinline__ bool has_factor(u64 n, const Divisor *__restrict__ divisors, int count) {
    for (int i = 0; i < count; i++) {
        Divisor divisor = divisors[i];
        if (n * divisor.inverse <= divisor.limit) return true;
    }
    return false;
}

extern "C" __global__ void prime_gaps(const u64 *__restrict__ starts, const Divisor *__restrict__ divisors,
                                      unsigned *__restrict__ gaps, int n, int divisor_count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    u64 start = starts[i], candidate = (start + 1) | 1;
    for (;; candidate += 2) {
        // The cheap tests come first, so that a warp runs the dear ones together.
        Montgomery field;
        for (;; candidate += 2) {
            while (has_factor(candidate, divisors, divisor_count)) candidate += 2;
            field.set(candidate);
            if (field.passes([&](u64 x) { return field.twice(x); })) break;
        }
        u64 radix = field.twice(field.one);
#pragma unroll
        for (int k = 0; k < 6; k++) radix = field.multiply(radix, radix);
        bool is_prime = true;
        for (int k = 0; k < 6 && is_prime; k++) {
            u64 base = field.multiply(WITNESSES[k], radix);
            is_prime = field.passes([&](u64 x) { return field.multiply(x, base); });
        }
        if (is_prime) break;
    }
    gaps[i] = (unsigned)(candidate - start);
}
