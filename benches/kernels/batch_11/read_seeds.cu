// Cuts each DNA read into exact matches with a genome, by backward search in an FM-index.

constexpr int MAX_SEEDS = 4;

// 64 bases of the Burrows-Wheeler transform as two bit planes, and the count of each base before them.
struct __align__(32) Bucket {
    unsigned before[4];
    unsigned long long low, high;
};

struct __align__(16) Seed {
    int start, length;
    unsigned first_row, hits;
};

__device__ __forceinline__ unsigned rank_of(const Bucket* __restrict__ buckets, int base, unsigned row) {
    const Bucket& bucket = buckets[row / 64];
    const unsigned long long low = bucket.low, high = bucket.high;
    const unsigned long long same = (base & 1 ? low : ~low) & (base & 2 ? high : ~high);
    return bucket.before[base] + __popcll(same & ((1ull << row % 64) - 1));
}

// `firsts` holds the first row that starts with each base, and then the number of rows.
extern "C" __global__ void read_seeds(const Bucket* __restrict__ buckets, const unsigned* __restrict__ firsts,
                                      const unsigned char* __restrict__ reads, Seed* __restrict__ seeds,
                                      int read_length, int min_length, int read_count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= read_count) return;
    const unsigned char* read = reads + i * read_length;
    Seed* own = seeds + i * MAX_SEEDS;
    const unsigned rows = firsts[4];
    int end = read_length, found = 0;
    while (end >= min_length && found < MAX_SEEDS) {
        unsigned top = 0, bottom = rows;
        int start = end;
        for (; start > 0; start--) {
            const int base = read[start - 1];
            // An unknown base matches nothing.
            if (base > 3) break;
            const unsigned first = firsts[base];
            const unsigned next_top = first + rank_of(buckets, base, top);
            const unsigned next_bottom = first + rank_of(buckets, base, bottom);
            if (next_top >= next_bottom) break;
            top = next_top;
            bottom = next_bottom;
        }
        if (end - start >= min_length) own[found++] = {start, end - start, top, bottom - top};
        // The base that did not match is skipped.
        end = start - 1;
    }
    for (; found < MAX_SEEDS; found++) own[found] = {};
}
