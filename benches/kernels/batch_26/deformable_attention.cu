// Object detection: multi-scale deformable attention, with its softmax. Eight threads share a head of a query.

constexpr int HEADS = 8, LEVELS = 4, POINTS = 4;
// A head has 32 channels, in fours.
constexpr int QUADS = 8;

// Where a feature map lies among the tokens of an image.
struct Level {
    int start, width, height;
};

__device__ __forceinline__ void add_scaled(float4& sum, float weight, float4 v) {
    sum.x += weight * v.x;
    sum.y += weight * v.y;
    sum.z += weight * v.z;
    sum.w += weight * v.w;
}

// Bilinear interpolation, with zeros outside the map.
__device__ __forceinline__ float4 sample(const float4* __restrict__ image, Level level, float x, float y) {
    float left = floorf(x), top = floorf(y);
    float fx = x - left, fy = y - top;
    float4 sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
#pragma unroll
    for (int dy = 0; dy < 2; dy++) {
#pragma unroll
        for (int dx = 0; dx < 2; dx++) {
            int row = (int)top + dy, column = (int)left + dx;
            if (row >= 0 && row < level.height && column >= 0 && column < level.width) {
                float weight = (dy ? fy : 1.0f - fy) * (dx ? fx : 1.0f - fx);
                add_scaled(sum, weight, image[(level.start + row * level.width + column) * (HEADS * QUADS)]);
            }
        }
    }
    return sum;
}

extern "C" __global__ void deformable_attention(const float4* __restrict__ values,
                                                const Level* __restrict__ levels,
                                                const float2* __restrict__ references,
                                                const float2* __restrict__ offsets,
                                                const float4* __restrict__ logits, float4* __restrict__ out,
                                                int level_count, int tokens, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int query_head = i / QUADS, query = query_head / HEADS;
    // Each token of an image is also a query.
    const float4* image = values + query / tokens * tokens * (HEADS * QUADS) + i % (HEADS * QUADS);
    float2 reference = references[query % tokens];
    logits += query_head * LEVELS;
    offsets += query_head * LEVELS * POINTS;

    float peak = __int_as_float(0xff800000);
#pragma unroll
    for (int l = 0; l < LEVELS; l++) {
        float4 v = logits[l];
        peak = fmaxf(fmaxf(fmaxf(fmaxf(peak, v.x), v.y), v.z), v.w);
    }
    float4 sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    float total = 0.0f;
    for (int l = 0; l < level_count; l++) {
        Level level = levels[l];
        float x = reference.x * level.width - 0.5f, y = reference.y * level.height - 0.5f;
        float4 v = logits[l];
        float logit[POINTS] = {v.x, v.y, v.z, v.w};
#pragma unroll
        for (int p = 0; p < POINTS; p++) {
            float2 offset = offsets[l * POINTS + p];
            float weight = expf(logit[p] - peak);
            add_scaled(sum, weight, sample(image, level, x + offset.x, y + offset.y));
            total += weight;
        }
    }
    float scale = 1.0f / total;
    out[i] = make_float4(sum.x * scale, sum.y * scale, sum.z * scale, sum.w * scale);
}
