// Gaussian soft non-maximum suppression of an object detector's boxes. A block takes the boxes of one image and class.
// It keeps the best again and again, and lowers the scores of those that overlap it.

typedef unsigned long long u64;

constexpr int THREADS = 128, PER_THREAD = 4;

__device__ __forceinline__ float area(float4 box) { return (box.z - box.x) * (box.w - box.y); }

__device__ __forceinline__ u64 block_max(u64 key) {
    __shared__ u64 partials[THREADS / 32];
#pragma unroll
    for (int d = 16; d > 0; d /= 2) key = max(key, __shfl_xor_sync(0xffffffffu, key, d));
    if (threadIdx.x % 32 == 0) partials[threadIdx.x / 32] = key;
    __syncthreads();
    key = partials[0];
#pragma unroll
    for (int w = 1; w < THREADS / 32; w++) key = max(key, partials[w]);
    __syncthreads();
    return key;
}

// A box that is not kept gets a score of zero. A list has at most 512 boxes.
extern "C" __global__ void __launch_bounds__(THREADS)
    soft_nms(const float4* __restrict__ boxes, const float* __restrict__ scores, const int* __restrict__ starts,
             float* __restrict__ kept, float sigma, float threshold, int limit) {
    const int t = threadIdx.x, start = starts[blockIdx.x], count = starts[blockIdx.x + 1] - start;
    boxes += start, scores += start, kept += start;
    // A box is a candidate while its score is at least the threshold.
    float4 bounds[PER_THREAD];
    float score[PER_THREAD];
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        const int index = t + k * THREADS;
        score[k] = -1.0f;
        if (index < count) {
            kept[index] = 0.0f;
            bounds[k] = boxes[index];
            score[k] = scores[index];
        }
    }

    const float decay = -1.0f / sigma;
    for (int n = 0; n < limit; n++) {
        // A key orders by score, and then puts the earlier box higher.
        u64 best = 0;
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            const u64 key = (u64)__float_as_uint(score[k]) << 32 | ~(unsigned)(t + k * THREADS);
            if (score[k] >= threshold) best = max(best, key);
        }
        best = block_max(best);
        if (best == 0) break;
        const int winner = ~(unsigned)best;
        const float4 other = boxes[winner];
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            if (score[k] < threshold) continue;
            if (t + k * THREADS == winner) {
                kept[winner] = score[k];
                score[k] = -1.0f;
                continue;
            }
            const float width = fminf(bounds[k].z, other.z) - fmaxf(bounds[k].x, other.x);
            const float height = fminf(bounds[k].w, other.w) - fmaxf(bounds[k].y, other.y);
            if (width > 0.0f && height > 0.0f) {
                const float overlap = width * height / (area(bounds[k]) + area(other) - width * height);
                score[k] *= expf(decay * overlap * overlap);
            }
        }
    }
}
