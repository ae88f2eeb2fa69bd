// Grouped-query attention for one new token over a paged cache: a block to a head, a warp to a page.

constexpr int HEADS = 8, KV_HEADS = 2, HEAD_SIZE = 128, PAGE = 16, WARPS = 4, ROW = HEAD_SIZE / 4;
constexpr float LOWEST = -3.402823466e38f;

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int offset = 16; offset > 0; offset /= 2) value += __shfl_xor_sync(0xffffffff, value, offset);
    return value;
}

extern "C" __global__ void paged_decode(const float4 *__restrict__ queries, const float4 *__restrict__ keys,
                                        const float4 *__restrict__ values, const int *__restrict__ page_tables,
                                        const int *__restrict__ lengths, float *__restrict__ out,
                                        int most_pages, float scale) {
    __shared__ float peaks[WARPS], totals[WARPS], partials[WARPS][HEAD_SIZE];
    int t = threadIdx.x, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int sequence = blockIdx.x / HEADS, kv_head = blockIdx.x % HEADS / (HEADS / KV_HEADS);
    int length = lengths[sequence], pages = (length + PAGE - 1) / PAGE;
    const int *table = page_tables + sequence * most_pages;
    float4 query = queries[blockIdx.x * ROW + lane];

    float peak = LOWEST, total = 0.0f, sums[4] = {};
    for (int p = warp; p < pages; p += WARPS) {
        int base = (table[p] * KV_HEADS + kv_head) * PAGE * ROW + lane;
        float scores[PAGE], new_peak = peak;
#pragma unroll
        for (int k = 0; k < PAGE; k++) {
            float4 key = keys[base + k * ROW];
            float product = warp_sum(query.x * key.x + query.y * key.y + query.z * key.z + query.w * key.w);
            scores[k] = p * PAGE + k < length ? product * scale : LOWEST;
            new_peak = fmaxf(new_peak, scores[k]);
        }
        float decay = expf(peak - new_peak);
        peak = new_peak;
        total *= decay;
#pragma unroll
        for (int k = 0; k < 4; k++) sums[k] *= decay;
#pragma unroll
        for (int k = 0; k < PAGE; k++) {
            float weight = expf(scores[k] - peak);
            float4 value = values[base + k * ROW];
            total += weight;
            sums[0] += weight * value.x;
            sums[1] += weight * value.y;
            sums[2] += weight * value.z;
            sums[3] += weight * value.w;
        }
    }

    if (lane == 0) {
        peaks[warp] = peak;
        totals[warp] = total;
    }
#pragma unroll
    for (int k = 0; k < 4; k++) partials[warp][4 * lane + k] = sums[k];
    __syncthreads();

    peak = LOWEST;
#pragma unroll
    for (int w = 0; w < WARPS; w++) peak = fmaxf(peak, peaks[w]);
    float sum = 0.0f;
    total = 0.0f;
#pragma unroll
    for (int w = 0; w < WARPS; w++) {
        float weight = expf(peaks[w] - peak);
        sum += weight * partials[w][t];
        total += weight * totals[w];
    }
    out[blockIdx.x * HEAD_SIZE + t] = sum / total;
}
