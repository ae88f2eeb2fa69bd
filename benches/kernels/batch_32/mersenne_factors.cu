// Trial factoring of 2^p - 1. A block gathers the candidates 2kp + 1 that survived its part of a sieve, and tests each
// by a modular power.

typedef unsigned long long u64;
typedef unsigned __int128 u128;

constexpr int THREADS = 256;
// The step in k from one bit of the sieve to the next.
constexpr u64 CLASSES = 4620;
constexpr unsigned FULL = 0xffffffffu;

struct Tally {
    unsigned found, tested, checksum;
};

// An odd modulus below 2^120, for Montgomery's arithmetic with a radix of 2^128.
struct Modulus {
    u128 value;
    u64 negated_inverse;

    __device__ explicit Modulus(u128 q) : value(q) {
        const u64 low = (u64)q;
        u64 x = (low * 3) ^ 2;
#pragma unroll
        for (int n = 0; n < 4; n++) x *= 2 - low * x;
        negated_inverse = 0 - x;
    }

    // word / 2^64, modulo this.
    __device__ __forceinline__ u128 shift_out(u64 word) const {
        const u64 multiple = word * negated_inverse;
        return (((u128)multiple * (u64)value + word) >> 64) + (u128)multiple * (u64)(value >> 64);
    }

    // Takes a number below four times the modulus to one below twice it.
    __device__ __forceinline__ u128 square(u128 x) const {
        const u64 low = (u64)x, high = (u64)(x >> 64);
        const u128 middle = (u128)low * (2 * high) + __umul64hi(low, low) + shift_out(low * low);
        return (u128)high * high + (u64)(middle >> 64) + shift_out((u64)middle);
    }

    // 2^-exponent, which needs no conversion to or from Montgomery's form.
    __device__ __forceinline__ u128 inverse_power_of_two(unsigned exponent) const {
        const unsigned bits = exponent + 127;
        const int rest = 25 - __clz(bits);
        u128 x = 1ull << (127 - (bits >> rest));
        for (int bit = rest - 1; bit >= 0; bit--) {
            x = square(x);
            if (!((bits >> bit) & 1)) x <<= 1;
        }
        while (x >= value) x -= value;
        return x;
    }
};

extern "C" __global__ void __launch_bounds__(THREADS)
    mersenne_factors(const unsigned* __restrict__ sieve, int words, Tally* __restrict__ tally, unsigned exponent,
                     unsigned first_low, unsigned first_high) {
    __shared__ unsigned short survivors[32 * THREADS];
    __shared__ int totals[THREADS / 32];
    const int t = threadIdx.x, lane = t & 31, warp = t >> 5, i = blockIdx.x * THREADS + t;
    unsigned word = i < words ? sieve[i] : 0;
    int end = __popc(word);
#pragma unroll
    for (int d = 1; d < 32; d *= 2) {
        const int below = __shfl_up_sync(FULL, end, d);
        if (lane >= d) end += below;
    }
    if (lane == 31) totals[warp] = end;
    __syncthreads();
    int slot = end - __popc(word), count = 0;
#pragma unroll
    for (int w = 0; w < THREADS / 32; w++) {
        if (w < warp) slot += totals[w];
        count += totals[w];
    }
    for (; word; word &= word - 1) survivors[slot++] = 32 * t + __ffs(word) - 1;
    __syncthreads();

    const u64 first = (u64)first_high << 32 | first_low;
    unsigned checksum = 0;
    for (int s = t; s < count; s += THREADS) {
        const unsigned bit = blockIdx.x * 32 * THREADS + survivors[s];
        const u64 k = first + CLASSES * bit;
        const u128 residue = Modulus((u128)k * (2ull * exponent) + 1).inverse_power_of_two(exponent);
        if (residue == 1) atomicMax(&tally->found, bit + 1);
        checksum += (unsigned)residue;
    }
    checksum = __reduce_add_sync(FULL, checksum);
    if (lane == 0) atomicAdd(&tally->checksum, checksum);
    if (t == 0) atomicAdd(&tally->tested, count);
}
