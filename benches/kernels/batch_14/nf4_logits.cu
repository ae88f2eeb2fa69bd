// A language model's logits for four tokens, from weights stored as 4-bit normal floats with a scale for every 64.

constexpr int TOKENS = 4;
// Rows of the weights for each warp.
constexpr int ROWS = 4;
constexpr int CODES_PER_WORD = 8;
constexpr int WORDS_PER_SCALE = 8;

extern "C" __global__ void __launch_bounds__(128)
nf4_logits(const unsigned* __restrict__ codes, const float* __restrict__ scales, const float* __restrict__ levels,
           const float* __restrict__ hidden, float* __restrict__ logits, int width, int vocabulary) {
    __shared__ float table[16];
    int t = threadIdx.x;
    if (t < 16) table[t] = levels[t];
    __syncthreads();
    int first_row = (blockIdx.x * blockDim.x + t) / 32 * ROWS, lane = t % 32;
    if (first_row >= vocabulary) return;

    int words = width / CODES_PER_WORD;
    float sums[TOKENS][ROWS] = {};
    for (int word = lane; word < words; word += 32) {
        float weights[ROWS][CODES_PER_WORD];
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            unsigned at = (first_row + row) * words + word, packed = codes[at];
            float scale = scales[at / WORDS_PER_SCALE];
#pragma unroll
            for (int k = 0; k < CODES_PER_WORD; k++) weights[row][k] = scale * table[packed >> 4 * k & 15];
        }
#pragma unroll
        for (int token = 0; token < TOKENS; token++) {
            const float4* source = reinterpret_cast<const float4*>(hidden + token * width + word * CODES_PER_WORD);
            float4 a = source[0], b = source[1];
            float inputs[CODES_PER_WORD] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
#pragma unroll
            for (int row = 0; row < ROWS; row++) {
#pragma unroll
                for (int k = 0; k < CODES_PER_WORD; k++) sums[token][row] += weights[row][k] * inputs[k];
            }
        }
    }

#pragma unroll
    for (int token = 0; token < TOKENS; token++) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            float logit = sums[token][row];
#pragma unroll
            for (int offset = 16; offset > 0; offset /= 2) logit += __shfl_xor_sync(0xffffffffu, logit, offset);
            if (lane == 0) logits[token * vocabulary + first_row + row] = logit;
        }
    }
}
