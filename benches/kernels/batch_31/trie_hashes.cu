// The Keccak-256 digests of one level of a Merkle Patricia trie's nodes, as for a blockchain's state root.

typedef unsigned long long u64;

constexpr int RATE = 136;

__constant__ u64 ROUND_CONSTANTS[24] = {
    0x0000000000000001ull, 0x0000000000008082ull, 0x800000000000808aull, 0x8000000080008000ull,
    0x000000000000808bull, 0x0000000080000001ull, 0x8000000080008081ull, 0x8000000000008009ull,
    0x000000000000008aull, 0x0000000000000088ull, 0x0000000080008009ull, 0x000000008000000aull,
    0x000000008000808bull, 0x800000000000008bull, 0x8000000000008089ull, 0x8000000000008003ull,
    0x8000000000008002ull, 0x8000000000000080ull, 0x000000000000800aull, 0x800000008000000aull,
    0x8000000080008081ull, 0x8000000000008080ull, 0x0000000080000001ull, 0x8000000080008008ull,
};

// An encoded node starts at a word, and has room for at least one more byte.
struct __align__(8) Node {
    int first_word, bytes;
};

__device__ __forceinline__ u64 rotate(u64 x, int by) { return x << by | x >> (64 - by); }

__device__ __forceinline__ void permute(u64 (&lanes)[25]) {
    constexpr int ROTATIONS[24] = {1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 2, 14, 27, 41, 56, 8, 25, 43, 62, 18, 39, 61, 20, 44};
    constexpr int DESTINATIONS[24] = {10, 7, 11, 17, 18, 3, 5, 16, 8, 21, 24, 4, 15, 23, 19, 13, 12, 2, 20, 14, 22, 9, 6, 1};
    for (int round = 0; round < 24; round++) {
        u64 parity[5];
#pragma unroll
        for (int x = 0; x < 5; x++) parity[x] = lanes[x] ^ lanes[5 + x] ^ lanes[10 + x] ^ lanes[15 + x] ^ lanes[20 + x];
#pragma unroll
        for (int i = 0; i < 25; i++) lanes[i] ^= parity[(i + 4) % 5] ^ rotate(parity[(i + 1) % 5], 1);
        u64 carried = lanes[1];
#pragma unroll
        for (int i = 0; i < 24; i++) {
            const u64 next = lanes[DESTINATIONS[i]];
            lanes[DESTINATIONS[i]] = rotate(carried, ROTATIONS[i]);
            carried = next;
        }
#pragma unroll
        for (int y = 0; y < 25; y += 5) {
            const u64 row[5] = {lanes[y], lanes[y + 1], lanes[y + 2], lanes[y + 3], lanes[y + 4]};
#pragma unroll
            for (int x = 0; x < 5; x++) lanes[y + x] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
        }
        lanes[0] ^= ROUND_CONSTANTS[round];
    }
}

extern "C" __global__ void trie_hashes(const Node* __restrict__ nodes, int count, const u64* __restrict__ encoded,
                                       u64* __restrict__ digests) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Node node = nodes[i];
    const u64* words = encoded + node.first_word;
    u64 lanes[25] = {};
    for (int left = node.bytes; left >= 0; left -= RATE, words += RATE / 8) {
        const int whole = left >> 3;
        const u64 mark = 1ull << 8 * (left & 7);
#pragma unroll
        for (int k = 0; k < RATE / 8; k++) {
            if (k < whole) {
                lanes[k] ^= words[k];
            } else if (k == whole) {
                lanes[k] ^= (words[k] & (mark - 1)) | mark;
            }
        }
        if (left < RATE) lanes[RATE / 8 - 1] ^= 1ull << 63;
        permute(lanes);
    }
#pragma unroll
    for (int k = 0; k < 4; k++) digests[4 * i + k] = lanes[k];
}
