// Fills the memory of Argon2d password hashes, whose parallelism is one. A warp has a hash, and a lane four words of
// each block.

typedef unsigned long long u64;

constexpr int WARPS = 4;
constexpr int WORDS = 128;
constexpr int SLICES = 4;
constexpr unsigned FULL = 0xffffffffu;

__device__ __forceinline__ u64 rotate(u64 x, int n) { return x >> n | x << (64 - n); }

__device__ __forceinline__ u64 blamka(u64 x, u64 y) { return x + y + 2 * ((u64)(unsigned)x * (unsigned)y); }

__device__ __forceinline__ void mix(u64& a, u64& b, u64& c, u64& d) {
    a = blamka(a, b);
    d = rotate(d ^ a, 32);
    c = blamka(c, d);
    b = rotate(b ^ c, 24);
    a = blamka(a, b);
    d = rotate(d ^ a, 16);
    c = blamka(c, d);
    b = rotate(b ^ c, 63);
}

// A round of BLAKE2 on 4 by 4 words, of which each of four lanes holds a column.
__device__ __forceinline__ void blake_round(u64 (&v)[4], int lane) {
    mix(v[0], v[1], v[2], v[3]);
#pragma unroll
    for (int j = 1; j < 4; j++) v[j] = __shfl_sync(FULL, v[j], lane + j, 4);
    mix(v[0], v[1], v[2], v[3]);
#pragma unroll
    for (int j = 1; j < 4; j++) v[j] = __shfl_sync(FULL, v[j], lane + 4 - j, 4);
}

// The earlier block that `random` picks for block i, with a bias to recent ones.
__device__ __forceinline__ unsigned reference(unsigned random, unsigned pass, unsigned i, unsigned blocks) {
    const unsigned segment = blocks / SLICES;
    unsigned start = 0, area = i - 1;
    if (pass > 0) {
        start = (i / segment + 1) * segment;
        area = blocks - segment + i % segment - 1;
    }
    return (start + area - 1 - __umulhi(area, __umulhi(random, random))) % blocks;
}

// `seeds` has each hash's first two blocks. In them and in `memory`, a lane's words are 32 apart.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
    argon2_fill(const u64* __restrict__ seeds, int hashes, u64* __restrict__ memory, int blocks, unsigned passes) {
    __shared__ u64 exchange[WARPS][WORDS];
    const int warp = threadIdx.x >> 5, lane = threadIdx.x & 31;
    const int hash = blockIdx.x * WARPS + warp;
    if (hash >= hashes) return;
    seeds += hash * 2 * WORDS + lane;
    memory += (size_t)hash * blocks * WORDS + lane;
    const int group = lane >> 2, member = lane & 3;
    u64* by_rows = &exchange[warp][16 * group + member];
    u64* by_columns = &exchange[warp][16 * (member >> 1) + 2 * group + (member & 1)];

    u64 v[4], kept[4];
#pragma unroll
    for (int j = 0; j < 4; j++) {
        memory[32 * j] = seeds[32 * j];
        memory[WORDS + 32 * j] = v[j] = seeds[WORDS + 32 * j];
    }
    for (unsigned pass = 0; pass < passes; pass++) {
        for (int i = pass == 0 ? 2 : 0; i < blocks; i++) {
            const unsigned random = __shfl_sync(FULL, (unsigned)v[0], 0);
            const u64* earlier = memory + reference(random, pass, i, blocks) * WORDS;
            u64* current = memory + i * WORDS;
#pragma unroll
            for (int j = 0; j < 4; j++) kept[j] = v[j] ^= earlier[32 * j];
            if (pass > 0) {
#pragma unroll
                for (int j = 0; j < 4; j++) kept[j] ^= current[32 * j];
            }

            blake_round(v, lane);
#pragma unroll
            for (int j = 0; j < 4; j++) by_rows[4 * j] = v[j];
            __syncwarp();
#pragma unroll
            for (int j = 0; j < 4; j++) v[j] = by_columns[32 * j];
            blake_round(v, lane);
#pragma unroll
            for (int j = 0; j < 4; j++) by_columns[32 * j] = v[j];
            __syncwarp();
#pragma unroll
            for (int j = 0; j < 4; j++) current[32 * j] = v[j] = kept[j] ^ by_rows[4 * j];
        }
    }
}
