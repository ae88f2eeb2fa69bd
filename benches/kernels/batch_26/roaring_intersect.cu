// Databases: the size of the intersection of Roaring bitmaps. A block takes a query, and a warp two containers.

typedef unsigned long long Word;

constexpr int WARPS = 4, WORDS = 1024;

enum Kind { ARRAY, BITMAP, RUNS };

// Where the rows whose high half is `key` are kept, in the pool of their kind.
struct __align__(16) Header {
    unsigned key;
    Kind kind;
    int start, length;
};

// Consecutive rows, with both ends.
struct __align__(4) Run {
    unsigned short first, last;
};

// The first place at which `before` fails.
template <typename Before> __device__ __forceinline__ int lower_bound(int length, Before before) {
    if (length == 0) return 0;
    int base = 0;
    while (length > 1) {
        int half = length >> 1;
        if (before(base + half)) base += half;
        length -= half;
    }
    return base + before(base);
}

__device__ __forceinline__ int bits_within(const Word* __restrict__ words, Run run) {
    int first = run.first >> 6, last = run.last >> 6;
    Word head = ~0ull << (run.first & 63), tail = ~0ull >> (63 - (run.last & 63));
    if (first == last) return __popcll(words[first] & head & tail);
    int count = __popcll(words[first] & head) + __popcll(words[last] & tail);
    for (int i = first + 1; i < last; i++) count += __popcll(words[i]);
    return count;
}

__device__ __forceinline__ int overlap(const Run* __restrict__ runs, int length, Run run) {
    int count = 0;
    for (int i = lower_bound(length, [&](int k) { return runs[k].last < run.first; }); i < length; i++) {
        Run other = runs[i];
        if (other.first > run.last) break;
        count += min((int)other.last, (int)run.last) - max((int)other.first, (int)run.first) + 1;
    }
    return count;
}

// One lane's part of the size of an intersection.
__device__ __forceinline__ int common(Header a, Header b, const unsigned short* __restrict__ arrays,
                                      const Word* __restrict__ bitmaps, const Run* __restrict__ runs, int lane) {
    if (a.kind > b.kind || (a.kind == ARRAY && b.kind == ARRAY && a.length > b.length)) {
        Header other = a;
        a = b;
        b = other;
    }
    int count = 0;
    if (a.kind == ARRAY) {
        const unsigned short* rows = arrays + a.start;
        if (b.kind == ARRAY) {
            const unsigned short* others = arrays + b.start;
            for (int i = lane; i < a.length; i += 32) {
                int row = rows[i], at = lower_bound(b.length, [&](int k) { return others[k] < row; });
                count += at < b.length && others[at] == row;
            }
        } else if (b.kind == BITMAP) {
            const Word* words = bitmaps + b.start * WORDS;
            for (int i = lane; i < a.length; i += 32) count += words[rows[i] >> 6] >> (rows[i] & 63) & 1;
        } else {
            const Run* others = runs + b.start;
            for (int i = lane; i < a.length; i += 32) {
                int row = rows[i], at = lower_bound(b.length, [&](int k) { return others[k].last < row; });
                count += at < b.length && others[at].first <= row;
            }
        }
    } else if (a.kind == BITMAP) {
        const Word* words = bitmaps + a.start * WORDS;
        if (b.kind == BITMAP) {
            const Word* others = bitmaps + b.start * WORDS;
#pragma unroll 8
            for (int i = 0; i < WORDS; i += 32) count += __popcll(words[i + lane] & others[i + lane]);
        } else {
            for (int i = lane; i < b.length; i += 32) count += bits_within(words, runs[b.start + i]);
        }
    } else {
        for (int i = lane; i < a.length; i += 32) count += overlap(runs + b.start, b.length, runs[a.start + i]);
    }
    return count;
}

// A set's headers are sorted by key.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
    roaring_intersect(const int2* __restrict__ queries, const int* __restrict__ starts,
                      const Header* __restrict__ headers, const unsigned short* __restrict__ arrays,
                      const Word* __restrict__ bitmaps, const Run* __restrict__ runs, int* __restrict__ counts) {
    __shared__ int partial[WARPS];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int2 query = queries[blockIdx.x];
    const Header* right = headers + starts[query.y];
    int right_length = starts[query.y + 1] - starts[query.y], left_end = starts[query.x + 1];
    int count = 0;
    for (int i = starts[query.x] + warp; i < left_end; i += WARPS) {
        Header header = headers[i];
        int at = lower_bound(right_length, [&](int k) { return right[k].key < header.key; });
        if (at < right_length && right[at].key == header.key)
            count += common(header, right[at], arrays, bitmaps, runs, lane);
    }
    count = __reduce_add_sync(0xffffffffu, count);
    if (lane == 0) partial[warp] = count;
    __syncthreads();
    if (threadIdx.x == 0) counts[blockIdx.x] = partial[0] + partial[1] + partial[2] + partial[3];
}
