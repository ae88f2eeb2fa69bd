// Phylogenetics: the log-likelihood of a DNA alignment on a tree, by Felsenstein's pruning with four rates.

constexpr int RATES = 4;
constexpr int MAX_DEPTH = 8;
constexpr unsigned FULL = 0xffffffffu;

enum Kind : int { TIP, JOIN };

// A node of the tree, which is listed in postorder.
struct Node {
    Kind kind;
    int taxon;
};

__device__ __forceinline__ float dot(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int offset = 16; offset > 0; offset >>= 1) value += __shfl_xor_sync(FULL, value, offset);
    return value;
}

// Four lanes share a site, one for each rate. A byte of `alignment` has a bit for each base that it may be.
extern "C" __global__ void tree_likelihood(const Node *__restrict__ nodes, const float4 *__restrict__ branches,
                                           const unsigned char *__restrict__ alignment,
                                           const float *__restrict__ weights,
                                           const float4 *__restrict__ frequencies, float *__restrict__ block_sums,
                                           int node_count, int sites) {
    __shared__ float partials[32];
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int own_site = id / RATES, rate = id % RATES;
    int site = min(own_site, sites - 1);

    float4 stack[MAX_DEPTH];
    int depth = 0;
    float log_scale = 0.0f;
    for (int n = 0; n < node_count; n++) {
        Node node = nodes[n];
        float4 below;
        if (node.kind == TIP) {
            unsigned allowed = alignment[node.taxon * sites + site];
            below = make_float4(allowed & 1, (allowed >> 1) & 1, (allowed >> 2) & 1, (allowed >> 3) & 1);
        } else {
            depth -= 2;
            float4 left = stack[depth], right = stack[depth + 1];
            below = make_float4(left.x * right.x, left.y * right.y, left.z * right.z, left.w * right.w);
            float largest = fmaxf(fmaxf(below.x, below.y), fmaxf(below.z, below.w));
            if (largest < 1e-8f) {
                float scale = 1.0f / largest;
                below = make_float4(below.x * scale, below.y * scale, below.z * scale, below.w * scale);
                log_scale += logf(largest);
            }
        }
        const float4 *rows = branches + (n * RATES + rate) * 4;
        stack[depth++] =
            make_float4(dot(rows[0], below), dot(rows[1], below), dot(rows[2], below), dot(rows[3], below));
    }

    float own = logf(dot(stack[0], frequencies[0])) + log_scale;
    float peak = fmaxf(own, __shfl_xor_sync(FULL, own, 1));
    peak = fmaxf(peak, __shfl_xor_sync(FULL, peak, 2));
    float total = expf(own - peak);
    total += __shfl_xor_sync(FULL, total, 1);
    total += __shfl_xor_sync(FULL, total, 2);
    bool counts = rate == 0 && own_site < sites;
    float sum = warp_sum(counts ? weights[site] * (peak + logf(total / RATES)) : 0.0f);
    if (threadIdx.x % 32 == 0) partials[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sum(threadIdx.x < blockDim.x / 32 ? partials[threadIdx.x] : 0.0f);
        if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
    }
}
