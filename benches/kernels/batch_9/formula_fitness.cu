// Scores a population for symbolic regression. A block interprets one postfix formula over all rows of the data.

constexpr int THREADS = 128;
constexpr int DEPTH = 16;

enum Code : unsigned {
    CONSTANT, FEATURE, ADD, SUBTRACT, MULTIPLY, DIVIDE, MINIMUM, MAXIMUM, TANH, BELL, LOGARITHM, ROOT
};

struct __align__(8) Op {
    Code code;
    union {
        float value;
        int column;
    };
};

__device__ __forceinline__ float huber(float error) {
    return fabsf(error) < 1.0f ? 0.5f * error * error : fabsf(error) - 0.5f;
}

// `features` is stored by columns.
extern "C" __global__ void __launch_bounds__(THREADS)
formula_fitness(const Op* __restrict__ ops, const int* __restrict__ starts, const float* __restrict__ features,
                const float* __restrict__ targets, float* __restrict__ fitness, float parsimony, int rows) {
    __shared__ float s_total[THREADS / 32];
    const int t = threadIdx.x;
    const int begin = starts[blockIdx.x], end = starts[blockIdx.x + 1];

    float total = 0.0f;
    for (int row = t; row < rows; row += THREADS) {
        // The top of the stack is held apart from the rest.
        float top = 0.0f, below[DEPTH];
        int len = 0;
        for (int i = begin; i < end; ++i) {
            const Op op = ops[i];
            switch (op.code) {
            case CONSTANT: below[len++] = top; top = op.value; break;
            case FEATURE: below[len++] = top; top = features[op.column * rows + row]; break;
            case ADD: top = below[--len] + top; break;
            case SUBTRACT: top = below[--len] - top; break;
            case MULTIPLY: top = below[--len] * top; break;
            // The analytic quotient, which has no poles.
            case DIVIDE: top = below[--len] / sqrtf(1.0f + top * top); break;
            case MINIMUM: top = fminf(below[--len], top); break;
            case MAXIMUM: top = fmaxf(below[--len], top); break;
            case TANH: top = tanhf(top); break;
            case BELL: top = expf(-top * top); break;
            case LOGARITHM: top = log1pf(fabsf(top)); break;
            case ROOT: top = sqrtf(fabsf(top)); break;
            }
        }
        total += huber(top - targets[row]);
    }

#pragma unroll
    for (int bit = 16; bit > 0; bit >>= 1) total += __shfl_xor_sync(0xffffffff, total, bit);
    if ((t & 31) == 0) s_total[t >> 5] = total;
    __syncthreads();
    if (t == 0) {
#pragma unroll
        for (int warp = 1; warp < THREADS / 32; ++warp) total += s_total[warp];
        fitness[blockIdx.x] = total / (float)rows + parsimony * (float)(end - begin);
    }
}
