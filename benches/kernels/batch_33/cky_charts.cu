// The log-probability of each sentence's best parse from each symbol of a probabilistic grammar, by the CKY algorithm. A
// block takes a sentence, a warp a span, and a lane a symbol.

constexpr int SYMBOLS = 32;
constexpr int MAX_WORDS = 24;
constexpr int WARPS = 8;
constexpr int UNARY_RULES = 3;

struct __align__(8) Binary {
    unsigned short left, right;
    float score;
};

struct __align__(8) Unary {
    int child;
    float score;
};

// The chart's row for the words from `start` up to `end`.
__device__ __forceinline__ int span(int start, int end) { return (end * (end - 1) >> 1) + start; }

__device__ __forceinline__ float with_unary(const Unary (&rewrites)[UNARY_RULES], float score) {
    float best = score;
#pragma unroll
    for (int r = 0; r < UNARY_RULES; r++)
        best = fmaxf(best, rewrites[r].score + __shfl_sync(0xffffffffu, score, rewrites[r].child));
    return best;
}

// `rule_starts` groups the binary rules by their parent.
extern "C" __global__ void __launch_bounds__(256)
    cky_charts(const int* __restrict__ words, const int* __restrict__ sentence_starts, const float* __restrict__ lexicon,
               const int* __restrict__ rule_starts, const Binary* __restrict__ binary, const Unary* __restrict__ unary,
               float* __restrict__ roots) {
    __shared__ float chart[MAX_WORDS * (MAX_WORDS + 1) / 2][SYMBOLS];
    const int index = blockIdx.x, warp = threadIdx.x / SYMBOLS, symbol = threadIdx.x % SYMBOLS;
    const int first_word = sentence_starts[index], length = sentence_starts[index + 1] - first_word;
    const int first_rule = rule_starts[symbol], last_rule = rule_starts[symbol + 1];
    Unary rewrites[UNARY_RULES];
#pragma unroll
    for (int r = 0; r < UNARY_RULES; r++) rewrites[r] = unary[symbol * UNARY_RULES + r];

    for (int start = warp; start < length; start += WARPS)
        chart[span(start, start + 1)][symbol] = with_unary(rewrites, lexicon[words[first_word + start] * SYMBOLS + symbol]);
    __syncthreads();

    for (int width = 2; width <= length; width++) {
        for (int start = warp; start <= length - width; start += WARPS) {
            const int end = start + width;
            float best = -INFINITY;
            for (int r = first_rule; r < last_rule; r++) {
                const Binary rule = binary[r];
                float children = -INFINITY;
                for (int split = start + 1; split < end; split++)
                    children = fmaxf(children, chart[span(start, split)][rule.left] + chart[span(split, end)][rule.right]);
                best = fmaxf(best, rule.score + children);
            }
            chart[span(start, end)][symbol] = with_unary(rewrites, best);
        }
        __syncthreads();
    }
    if (warp == 0) roots[index * SYMBOLS + symbol] = chart[span(0, length)][symbol];
}
