// Each document's mixture of 128 topics, by the variational step of latent Dirichlet allocation.
// A warp has one document, and a lane four topics.

struct __align__(8) Term { int word; float count; };

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int bit = 16; bit > 0; bit >>= 1) value += __shfl_xor_sync(~0u, value, bit);
    return value;
}

__device__ __forceinline__ float digamma(float x) {
    float shift = 0.0f;
    for (; x < 6.0f; x += 1.0f) shift += 1.0f / x;
    float inverse = 1.0f / x;
    float square = inverse * inverse;
    float series = square * (1.0f / 12.0f - square * (1.0f / 120.0f - square * (1.0f / 252.0f)));
    return logf(x) - 0.5f * inverse - series - shift;
}

// `likelihoods` has each word's probability in each topic.
extern "C" __global__ void topic_infer(const int* __restrict__ starts, const Term* __restrict__ terms,
                                       const float4* __restrict__ likelihoods,
                                       const float4* __restrict__ priors, float4* __restrict__ mixtures,
                                       int rounds, int documents) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int document = i >> 5, lane = i & 31;
    if (document >= documents) return;
    int first = starts[document], end = starts[document + 1];
    float4 alpha = priors[lane];
    float prior[4] = {alpha.x, alpha.y, alpha.z, alpha.w};

    float length = 0.0f;
    for (int j = first + lane; j < end; j += 32) length += terms[j].count;
    length = warp_sum(length);
    float total = length + warp_sum(alpha.x + alpha.y + alpha.z + alpha.w);
    float offset = digamma(total);
    float counts[4];
#pragma unroll
    for (int k = 0; k < 4; k++) counts[k] = prior[k] + length / 128.0f;
    for (int round = 0; round < rounds; round++) {
        float shares[4], evidence[4] = {};
#pragma unroll
        for (int k = 0; k < 4; k++) shares[k] = expf(digamma(counts[k]) - offset);
        for (int j = first; j < end; j++) {
            Term term = terms[j];
            float4 p = likelihoods[term.word * 32 + lane];
            float own = shares[0] * p.x + shares[1] * p.y + shares[2] * p.z + shares[3] * p.w;
            float weight = term.count / (warp_sum(own) + 1e-30f);
            evidence[0] += weight * p.x;
            evidence[1] += weight * p.y;
            evidence[2] += weight * p.z;
            evidence[3] += weight * p.w;
        }
#pragma unroll
        for (int k = 0; k < 4; k++) counts[k] = prior[k] + shares[k] * evidence[k];
    }
    mixtures[i] = make_float4(counts[0] / total, counts[1] / total, counts[2] / total, counts[3] / total);
}
