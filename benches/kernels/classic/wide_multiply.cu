// Wide integers: repeated squaring of 256-bit numbers, folded modulo 2^256 - 38.

typedef unsigned long long u64;
typedef unsigned __int128 u128;
struct Wide { u64 limb[4]; };

static __device__ Wide multiply(const Wide& a, const Wide& b) {
    u64 product[8] = {};
    for (int i = 0; i < 4; i++) {
        u64 carry = 0;
        for (int j = 0; j < 4; j++) {
            u128 sum = (u128)a.limb[i] * b.limb[j] + product[i + j] + carry;
            product[i + j] = (u64)sum;
            carry = (u64)(sum >> 64);
        }
        product[i + 4] = carry;
    }
    Wide folded;
    u64 carry = 0;
    for (int i = 0; i < 4; i++) {
        u128 sum = (u128)product[i + 4] * 38 + product[i] + carry;
        folded.limb[i] = (u64)sum;
        carry = (u64)(sum >> 64);
    }
    folded.limb[0] += carry * 38;
    return folded;
}

extern "C" __global__ void wide_multiply(const Wide* __restrict__ input, Wide* __restrict__ out, int rounds,
                                         int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Wide x = input[i];
    for (int round = 0; round < rounds; round++) x = multiply(x, x);
    out[i] = x;
}
