// SQL's `LIKE` and `ILIKE` over a nullable column of UTF-8 strings. A thread tests one row against one pattern,
// and a warp writes a word of that pattern's bitmap.

typedef unsigned char u8;

struct Predicate {
    int start, end, ignore_case, negated;
};

__device__ __forceinline__ int lower(int byte) { return (unsigned)(byte - 'A') < 26 ? byte | 0x20 : byte; }

// Moves `at` past one character, and says whether the text held it.
__device__ __forceinline__ bool skip_character(const u8* __restrict__ text, int& at, int end) {
    if (at >= end) return false;
    at += max(__clz(~((unsigned)text[at] << 24)), 1);
    return at <= end;
}

__device__ __forceinline__ bool is_like(const u8* __restrict__ text, int t, int text_end,
                                        const u8* __restrict__ pattern, int p, int pattern_end,
                                        bool ignore_case) {
    // Where to try again if the latest `%` has taken too little.
    int retry_t = 0, retry_p = -1;
    while (true) {
        bool advanced = false;
        if (p == pattern_end) {
            if (t == text_end) return true;
        } else {
            int byte = pattern[p++];
            if (byte == '%') {
                if (p == pattern_end) return true;
                retry_t = t, retry_p = p;
                advanced = true;
            } else if (byte == '_') {
                advanced = skip_character(text, t, text_end);
            } else {
                if (byte == '\\' && p < pattern_end) byte = pattern[p++];
                if (t < text_end) {
                    const int first = text[t++];
                    advanced = ignore_case ? lower(first) == lower(byte) : first == byte;
                }
            }
        }
        if (!advanced) {
            if (retry_p < 0 || !skip_character(text, retry_t, text_end)) return false;
            t = retry_t, p = retry_p;
        }
    }
}

extern "C" __global__ void like_filter(const u8* __restrict__ characters, const int* __restrict__ offsets,
                                       const unsigned* __restrict__ validity, const u8* __restrict__ patterns,
                                       const Predicate* __restrict__ predicates, unsigned* __restrict__ bitmaps,
                                       int rows) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const Predicate predicate = predicates[blockIdx.y];
    bool is_selected = false;
    if (row < rows && ((validity[row >> 5] >> (row & 31)) & 1)) {
        is_selected = is_like(characters, offsets[row], offsets[row + 1], patterns, predicate.start, predicate.end,
                              predicate.ignore_case) != (predicate.negated != 0);
    }
    const unsigned word = __ballot_sync(~0u, is_selected);
    if (row < rows && (row & 31) == 0) bitmaps[blockIdx.y * ((rows + 31) >> 5) + (row >> 5)] = word;
}
