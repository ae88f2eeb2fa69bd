// Each query molecule's nearest neighbours in a library, by the Tanimoto similarity of fingerprints.
// A block has 128 queries and one shard of the library, which passes through shared memory.

typedef unsigned long long u64;

constexpr int WORDS = 16;
constexpr int THREADS = 128;
constexpr int TILE = 64;
constexpr int KEPT = 4;
constexpr unsigned SAME = 1 << 16;

struct __align__(8) Hit { unsigned similarity, molecule; };

// Whether a similarity of common / either beats the worst hit.
__device__ __forceinline__ bool admits(Hit worst, unsigned common, unsigned either) {
    return common * SAME >= (worst.similarity + 1) * either;
}

// The queries fill whole blocks, and no fingerprint is empty.
extern "C" __global__ void __launch_bounds__(THREADS)
molecule_screen(const u64* __restrict__ queries, const u64* __restrict__ library,
                const unsigned* __restrict__ bit_counts, Hit* __restrict__ hits, int shards,
                unsigned threshold, int molecules) {
    __shared__ u64 prints[TILE * WORDS];
    __shared__ unsigned counts[TILE];
    int block = blockIdx.x, t = threadIdx.x;

    u64 query[WORDS];
    unsigned own_bits = 0;
#pragma unroll
    for (int w = 0; w < WORDS; w++) {
        query[w] = queries[(block / shards * THREADS + t) * WORDS + w];
        own_bits += __popcll(query[w]);
    }
    int shard_size = (molecules + shards - 1) / shards;
    int start = block % shards * shard_size;
    int end = min(molecules, start + shard_size);

    Hit best[KEPT];
#pragma unroll
    for (int i = 0; i < KEPT; i++) best[i] = {threshold, ~0u};
    for (int first = start; first < end; first += TILE) {
        int count = min(TILE, end - first);
        for (int i = t; i < count * WORDS; i += THREADS) prints[i] = library[first * WORDS + i];
        if (t < count) counts[t] = bit_counts[first + t];
        __syncthreads();
        for (int m = 0; m < count; m++) {
            unsigned bits = counts[m];
            // The counts alone bound the similarity.
            if (!admits(best[KEPT - 1], min(bits, own_bits), max(bits, own_bits))) continue;
            unsigned common = 0;
#pragma unroll
            for (int w = 0; w < WORDS; w++) common += __popcll(query[w] & prints[m * WORDS + w]);
            unsigned either = own_bits + bits - common;
            if (admits(best[KEPT - 1], common, either)) {
                best[KEPT - 1] = {common * SAME / either, (unsigned)(first + m)};
#pragma unroll
                for (int i = KEPT - 1; i > 0; i--) {
                    if (best[i].similarity > best[i - 1].similarity) {
                        Hit better = best[i];
                        best[i] = best[i - 1];
                        best[i - 1] = better;
                    }
                }
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < KEPT; i++) hits[(block * THREADS + t) * KEPT + i] = best[i];
}
