// Class probabilities from gradient-boosted trees with categorical splits and missing values; a thread per row.
constexpr int BLOCK = 128, FEATURES = 32, CLASSES = 4;
enum { LEAF = 1, CATEGORICAL = 2, MISSING_GOES_RIGHT = 4 };

struct __align__(8) Node {
    unsigned payload;
    unsigned short left;
    unsigned char feature, flags;
};

static __device__ __forceinline__ bool goes_right(Node node, float value) {
    if (isnan(value)) return node.flags & MISSING_GOES_RIGHT;
    if (node.flags & CATEGORICAL) {
        unsigned category = (unsigned)value;
        return category < 32 && (node.payload >> category & 1);
    }
    return value >= __uint_as_float(node.payload);
}

extern "C" __global__ void __launch_bounds__(BLOCK)
gbdt_predict(const float *__restrict__ table, const Node *__restrict__ nodes, const int *__restrict__ roots,
             int rounds, float *__restrict__ out, int row_count) {
    __shared__ float rows[FEATURES][BLOCK + 1];
    int t = threadIdx.x, first = blockIdx.x * BLOCK;
    int count = min(BLOCK, row_count - first) * FEATURES;
    for (int i = t; i < count; i += BLOCK) rows[i % FEATURES][i / FEATURES] = table[first * FEATURES + i];
    __syncthreads();
    int row = first + t;
    if (row >= row_count) return;

    float margins[CLASSES] = {};
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int c = 0; c < CLASSES; c++) {
            const Node *tree = nodes + roots[round * CLASSES + c];
            Node node = tree[0];
            while (!(node.flags & LEAF)) node = tree[node.left + goes_right(node, rows[node.feature][t])];
            margins[c] += __uint_as_float(node.payload);
        }
    }
    float largest = margins[0], total = 0.0f;
#pragma unroll
    for (int c = 1; c < CLASSES; c++) largest = fmaxf(largest, margins[c]);
#pragma unroll
    for (int c = 0; c < CLASSES; c++) {
        margins[c] = expf(margins[c] - largest);
        total += margins[c];
    }
#pragma unroll
    for (int c = 0; c < CLASSES; c++) out[row * CLASSES + c] = margins[c] / total;
}
