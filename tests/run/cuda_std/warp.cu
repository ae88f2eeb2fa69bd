// The twins of warp.rs: the same warp operations on the same values, through CUDA's own intrinsics.

typedef unsigned long long u64;

__device__ const unsigned MASKS[] = {0xffffffff, 0x0000ffff, 0xaaaa5555, 0x8f0170e2, 0x00040000};

template <typename F> __device__ void for_masks(F test) {
    for (unsigned mask : MASKS) {
        if (mask >> threadIdx.x & 1) test(mask);
        __syncwarp();
    }
}

__device__ u64 mix(u64 seed) {
    u64 x = (seed + 1) * 0x9e3779b97f4a7c15;
    return ((x ^ x >> 29) * 0xbf58476d1ce4e5b9) ^ x >> 32;
}

__device__ void note(u64 *out, int row, u64 value) {
    out[row * 32 + threadIdx.x] = mix(out[row * 32 + threadIdx.x] ^ value);
}

template <typename T> __device__ T shuffle(int mode, unsigned mask, T value, int operand, int width) {
    switch (mode) {
    case 0: return __shfl_sync(mask, value, operand, width);
    case 1: return __shfl_up_sync(mask, value, operand, width);
    case 2: return __shfl_down_sync(mask, value, operand, width);
    default: return __shfl_xor_sync(mask, value, operand, width);
    }
}

// `Bits` is the unsigned type of T's size. A 128-bit value is two of T.
template <typename T, typename Bits, bool wide = false> __device__ __noinline__ void shuffle_all(u64 *out, int row) {
    for_masks([&](unsigned mask) {
#pragma unroll 1
        for (int test = 0; test < 4 * 6 * 3; test++) {
            int mode = test % 4, width = 1 << (test / 4 % 6), operand = test < 24 ? 1 : test < 48 ? 6 : 19;
            auto move = [&](Bits bits) {
                T value;
                memcpy(&value, &bits, sizeof value);
                value = shuffle(mode, mask, value, operand, width);
                memcpy(&bits, &value, sizeof value);
                return bits;
            };
            u64 bits = move(mix(threadIdx.x + 32));
            if (wide) bits ^= move(mix(threadIdx.x));
            // What comes from a lane outside the mask is unspecified.
            unsigned lane = threadIdx.x, start = lane / width * width;
            unsigned source = mode == 0 ? start + operand % width : mode == 1 ? lane - operand
                            : mode == 2 ? lane + operand : lane ^ operand;
            if (source >= start + width || (mode == 1 && source < start)) source = lane;
            if (mask >> source & 1) note(out, row, bits);
        }
    });
}

extern "C" __global__ void shuffles(u64 *out, u64) {
    shuffle_all<unsigned char, unsigned char>(out, 0);
    shuffle_all<signed char, unsigned char>(out, 1);
    shuffle_all<unsigned short, unsigned short>(out, 2);
    shuffle_all<short, unsigned short>(out, 3);
    shuffle_all<unsigned, unsigned>(out, 4);
    shuffle_all<int, unsigned>(out, 5);
    shuffle_all<u64, u64>(out, 6);
    shuffle_all<long long, u64>(out, 7);
    shuffle_all<u64, u64, true>(out, 8);
    shuffle_all<long long, u64, true>(out, 9);
    // CUDA's 16-bit floats move as their bits.
    shuffle_all<unsigned short, unsigned short>(out, 10);
    shuffle_all<unsigned short, unsigned short>(out, 11);
    shuffle_all<float, unsigned>(out, 12);
    shuffle_all<double, u64>(out, 13);
}

extern "C" __global__ void votes(u64 *out, u64) {
    for_masks([&](unsigned mask) {
        unsigned all_voters[] = {0, mask & -mask, 0x12345678, 0xffffffff};
        for (unsigned voters : all_voters) {
            int vote = voters >> threadIdx.x & 1;
            note(out, 0, __ballot_sync(mask, vote));
            note(out, 1, __any_sync(mask, vote) != 0);
            note(out, 1, __all_sync(mask, vote) != 0);
            note(out, 1, __uni_sync(mask, vote) != 0);
        }
    });
}

template <typename T> __device__ void match_all_ways(u64 *out, int row, T a, T b, T c) {
    for_masks([&](unsigned mask) {
        for (unsigned kinds = 1; kinds <= 3; kinds++) {
            T value = threadIdx.x % kinds == 0 ? a : threadIdx.x % kinds == 1 ? b : c;
            int same;
            u64 any = __match_any_sync(mask, value);
            note(out, row, any << 32 | __match_all_sync(mask, value, &same));
        }
    });
}

extern "C" __global__ void matches(u64 *out, u64) {
    match_all_ways<unsigned>(out, 0, 7, 8, 1u << 31);
    match_all_ways<int>(out, 1, -1, 0, 1);
    match_all_ways<u64>(out, 2, 5, 5 + (1ull << 32), 5 + (1ull << 63));
    match_all_ways<long long>(out, 3, -1, 0xffffffff, 0x1ffffffff);
    match_all_ways<float>(out, 4, nanf(""), 0.0f, -0.0f);
    match_all_ways<double>(out, 5, nan(""), 0.0, -0.0);
}

#if __CUDA_ARCH__ >= 800
#define REDUCE(name, T, combined) __reduce_##name##_sync(mask, (T)own)
#else
// Before sm_80 CUDA has no reduction, so each lane gathers the others' values.
#define REDUCE(name, T, combined) [&] {                          \
    T a = __shfl_sync(mask, (T)own, __ffs(mask) - 1);            \
    for (unsigned rest = mask & mask - 1; rest; rest &= rest - 1) { \
        T b = __shfl_sync(mask, (T)own, __ffs(rest) - 1);        \
        a = combined;                                            \
    }                                                            \
    return a;                                                    \
}()
#endif

template <typename T> __device__ void reduce_all_ways(u64 *out, int row, unsigned mask) {
    unsigned own = mix(threadIdx.x) | 0x10;
    note(out, row, REDUCE(add, unsigned, a + b));
    note(out, row, (unsigned)REDUCE(min, T, min(a, b)));
    note(out, row, (unsigned)REDUCE(max, T, max(a, b)));
    note(out, row, REDUCE(and, unsigned, a & b));
    note(out, row, REDUCE(or, unsigned, a | b));
    note(out, row, REDUCE(xor, unsigned, a ^ b));
}

extern "C" __global__ void reductions(u64 *out, u64) {
    for_masks([&](unsigned mask) {
        reduce_all_ways<unsigned>(out, 0, mask);
        reduce_all_ways<int>(out, 1, mask);
    });
}
