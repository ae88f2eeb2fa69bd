// Gated delta-rule linear attention over packed sequences. A block runs one head of one sequence, and each thread keeps
// a column of the state.

constexpr int DIM = 64;
constexpr int STAGE = 16;

struct Token {
    unsigned short query[DIM], key[DIM], value[DIM];
    float forget_logit, write_logit;
};

struct Head {
    float rate, bias;
};

__device__ __forceinline__ float from_bf16(unsigned short x) { return __uint_as_float((unsigned)x << 16); }

__device__ __forceinline__ float softplus(float x) { return x > 20.0f ? x : log1pf(expf(x)); }

extern "C" __global__ void __launch_bounds__(DIM)
delta_rule(const Token* __restrict__ tokens, const int* __restrict__ starts, const Head* __restrict__ heads,
           int head_count, float* __restrict__ output) {
    __shared__ float queries[STAGE][DIM], keys[STAGE][DIM];
    const int h = blockIdx.y, column = threadIdx.x;
    const int start = starts[blockIdx.x], end = starts[blockIdx.x + 1];
    const Head head = heads[h];
    const float scale = rsqrtf((float)DIM);

    float state[DIM] = {};
    for (int first = start; first < end; first += STAGE) {
        const int count = min(STAGE, end - first);
        for (int slot = 0; slot < count; slot++) {
            const Token& token = tokens[(first + slot) * head_count + h];
            queries[slot][column] = from_bf16(token.query[column]) * scale;
            keys[slot][column] = from_bf16(token.key[column]);
        }
        __syncthreads();

        for (int slot = 0; slot < count; slot++) {
            const int row = (first + slot) * head_count + h;
            const Token& token = tokens[row];
            const float decay = expf(-head.rate * softplus(token.forget_logit + head.bias));
            const float strength = 1.0f / (1.0f + expf(-token.write_logit));

            float recalled = 0.0f;
#pragma unroll
            for (int i = 0; i < DIM; i++) {
                state[i] *= decay;
                recalled += state[i] * keys[slot][i];
            }
            const float delta = strength * (from_bf16(token.value[column]) - recalled);
            float answer = 0.0f;
#pragma unroll
            for (int i = 0; i < DIM; i++) {
                state[i] += keys[slot][i] * delta;
                answer += state[i] * queries[slot][i];
            }
            output[row * DIM + column] = answer;
        }
        __syncthreads();
    }
}
