// Genomics: the gap-affine distance of two sequences by the wavefront algorithm. A warp takes a pair.

constexpr int WARPS = 4, MISMATCH = 2, MAX_SCORE = 64;
// The cost of a gap's first base. Each further one costs 1.
constexpr int OPEN = 4;
// The place of the main diagonal in a front.
constexpr int CENTRE = 64;
constexpr int DIAGONALS = 2 * CENTRE, HISTORY = OPEN + 1, UNREACHED = -10000;

// A sequence's first word, and its length in bases. Bases have two bits each, with a spare word at the end.
struct __align__(8) Span {
    int start, length;
};

// Sixteen bases from `at` on.
__device__ __forceinline__ unsigned window(const unsigned* __restrict__ words, int at) {
    return __funnelshift_r(words[at >> 4], words[(at >> 4) + 1], 2 * at);
}

// Follows a diagonal for as long as the bases agree.
__device__ __forceinline__ int extend(const unsigned* __restrict__ pattern, int pattern_length,
                                      const unsigned* __restrict__ text, int text_length, int diagonal, int h) {
    int v = h - diagonal;
    if ((unsigned)h > (unsigned)text_length || (unsigned)v > (unsigned)pattern_length) return UNREACHED;
    int room = min(text_length - h, pattern_length - v), run = 0;
    while (run < room) {
        unsigned difference = window(pattern, v + run) ^ window(text, h + run);
        run += __clz(__brev(difference)) >> 1;
        if (difference) break;
    }
    return h + min(run, room);
}

// A pair that is too far apart gets one more than the greatest score.
extern "C" __global__ void __launch_bounds__(32 * WARPS)
    wavefront_align(const unsigned* __restrict__ packed, const Span* __restrict__ pairs, int* __restrict__ scores,
                    int count) {
    // For recent scores and each diagonal, how far along the text an alignment gets.
    __shared__ short matches[WARPS][HISTORY][DIAGONALS];
    __shared__ short insertions[WARPS][2][DIAGONALS], deletions[WARPS][2][DIAGONALS];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int pair = blockIdx.x * WARPS + warp;
    if (pair >= count) return;
    Span pattern = pairs[2 * pair], text = pairs[2 * pair + 1];
#pragma unroll
    for (int base = 0; base < DIAGONALS; base += 32) {
#pragma unroll
        for (int s = 0; s < HISTORY; s++) matches[warp][s][base + lane] = UNREACHED;
#pragma unroll
        for (int s = 0; s < 2; s++) insertions[warp][s][base + lane] = deletions[warp][s][base + lane] = UNREACHED;
    }

    int goal = text.length - pattern.length, score = 0;
    for (; score <= MAX_SCORE; score++) {
        __syncwarp();
        short* current = matches[warp][score % HISTORY];
        const short* substituted = matches[warp][(score + HISTORY - MISMATCH) % HISTORY];
        const short* opened = matches[warp][(score + HISTORY - OPEN) % HISTORY];
        int now = score & 1, before = now ^ 1, reach = max(score - (OPEN - 1), 0);
        bool done = false;
        for (int k = CENTRE - reach + lane; k <= CENTRE + reach; k += 32) {
            int insertion = max((int)opened[k - 1], (int)insertions[warp][before][k - 1]) + 1;
            int deletion = max((int)opened[k + 1], (int)deletions[warp][before][k + 1]);
            int best = score == 0 ? 0 : max(max(substituted[k] + 1, insertion), deletion);
            int diagonal = k - CENTRE;
            int end = extend(packed + pattern.start, pattern.length, packed + text.start, text.length, diagonal, best);
            insertions[warp][now][k] = insertion;
            deletions[warp][now][k] = deletion;
            current[k] = end;
            done |= diagonal == goal && end == text.length;
        }
        if (__any_sync(0xffffffffu, done)) break;
    }
    if (lane == 0) scores[pair] = score;
}
