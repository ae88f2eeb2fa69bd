// Recovers the padded digest from each 1,024-bit RSA signature, by raising it to the power 65,537.

typedef unsigned long long u64;

constexpr int LIMBS = 32;

// The least significant limb comes first.
struct Number {
    unsigned limbs[LIMBS];
};

struct Key {
    Number modulus;
    // 2^2048, reduced.
    Number radix_squared;
    // Minus the inverse of the modulus, modulo 2^32.
    unsigned inverse;
};

// Montgomery's product: `a * b / 2^1024`, reduced.
__device__ __forceinline__ Number multiply(const Number& a, const Number& b, const Number& modulus,
                                           unsigned inverse) {
    Number sum = {};
    unsigned top = 0;
#pragma unroll
    for (int i = 0; i < LIMBS; i++) {
        const unsigned digit = b.limbs[i];
        u64 product = (u64)a.limbs[0] * digit + sum.limbs[0];
        const unsigned factor = (unsigned)product * inverse;
        u64 reduction = (u64)modulus.limbs[0] * factor + (unsigned)product;
#pragma unroll
        for (int j = 1; j < LIMBS; j++) {
            product = (u64)a.limbs[j] * digit + sum.limbs[j] + (product >> 32);
            reduction = (u64)modulus.limbs[j] * factor + (unsigned)product + (reduction >> 32);
            sum.limbs[j - 1] = (unsigned)reduction;
        }
        const u64 last = top + (product >> 32) + (reduction >> 32);
        sum.limbs[LIMBS - 1] = (unsigned)last;
        top = last >> 32;
    }

    Number reduced;
    unsigned borrow = 0;
#pragma unroll
    for (int j = 0; j < LIMBS; j++) {
        const u64 difference = (u64)sum.limbs[j] - modulus.limbs[j] - borrow;
        reduced.limbs[j] = (unsigned)difference;
        borrow = difference >> 63;
    }
#pragma unroll
    for (int j = 0; j < LIMBS; j++) sum.limbs[j] = borrow && top == 0 ? sum.limbs[j] : reduced.limbs[j];
    return sum;
}

extern "C" __global__ void rsa_recover(const Number* __restrict__ signatures, const int* __restrict__ signers,
                                       const Key* __restrict__ keys, Number* __restrict__ digests, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Key& key = keys[signers[i]];
    const Number modulus = key.modulus;
    const unsigned inverse = key.inverse;
    Number power = multiply(signatures[i], key.radix_squared, modulus, inverse);
#pragma unroll 1
    for (int step = 0; step < 16; step++) power = multiply(power, power, modulus, inverse);
    // The plain signature also takes the product out of Montgomery's form.
    digests[i] = multiply(power, signatures[i], modulus, inverse);
}
