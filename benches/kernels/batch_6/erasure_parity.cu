// Storage: the four Reed-Solomon parity shards of each stripe, over GF(256), sixteen bytes to a thread.

constexpr int PARITY_SHARDS = 4;

// Each byte times x, modulo x^8 + x^4 + x^3 + x^2 + 1.
__device__ __forceinline__ unsigned doubled(unsigned word) {
    return ((word & 0x7f7f7f7fu) << 1) ^ (((word >> 7) & 0x01010101u) * 0x1du);
}

__device__ __forceinline__ void operator^=(uint4 &a, uint4 b) {
    a.x ^= b.x;
    a.y ^= b.y;
    a.z ^= b.z;
    a.w ^= b.w;
}

// Each row of blocks has a stripe, whose shards lie one after another. A word of `matrix` holds a data shard's
// coefficient in each parity shard.
extern "C" __global__ void erasure_parity(const uint4 *__restrict__ data, const unsigned *__restrict__ matrix,
                                          uint4 *__restrict__ parity, int shard_len, int data_shards) {
    int offset = blockIdx.x * blockDim.x + threadIdx.x, stripe = blockIdx.y;
    if (offset >= shard_len) return;
    const uint4 *shards = data + stripe * data_shards * shard_len + offset;

    uint4 sums[PARITY_SHARDS] = {};
    for (int d = 0; d < data_shards; d++) {
        uint4 power = shards[d * shard_len];
        unsigned column = matrix[d];
#pragma unroll
        for (int bit = 0; bit < 8; bit++) {
#pragma unroll
            for (int p = 0; p < PARITY_SHARDS; p++) {
                if (column & (1u << (8 * p + bit))) sums[p] ^= power;
            }
            power = make_uint4(doubled(power.x), doubled(power.y), doubled(power.z), doubled(power.w));
        }
    }
#pragma unroll
    for (int p = 0; p < PARITY_SHARDS; p++) parity[(stripe * PARITY_SHARDS + p) * shard_len + offset] = sums[p];
}
