// Self-attention within the shifted 7 by 7 windows of a Swin transformer, with its relative position bias.

constexpr int THREADS = 64, WINDOW = 7, TOKENS = WINDOW * WINDOW, SPAN = 2 * WINDOW - 1;
// A head's 32 features, in fours.
constexpr int QUADS = 8;
constexpr float SCALE = 0.1767767f;

__device__ __forceinline__ float dot(float4 a, float4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// A block takes one head of one window. `qkv` has a query, a key and a value for each head of each pixel.
extern "C" __global__ void __launch_bounds__(THREADS)
window_attention(const float4 *__restrict__ qkv, const float *__restrict__ biases, float4 *__restrict__ output,
                 int side, int shift, int heads) {
    __shared__ float4 keys[TOKENS][QUADS], values[TOKENS][QUADS];
    __shared__ float bias[SPAN * SPAN];
    int t = threadIdx.x, window = blockIdx.x, head = blockIdx.y;
    int across = side / WINDOW, image = window / (across * across);
    int top = window / across % across * WINDOW + shift, left = window % across * WINDOW + shift;
    auto wrap = [&](int at) { return at < side ? at : at - side; };
    auto place = [&](int token) {
        int y = wrap(top + token / WINDOW), x = wrap(left + token % WINDOW);
        return ((image * side + y) * side + x) * heads + head;
    };

    for (int i = t; i < TOKENS * QUADS; i += THREADS) {
        int token = i / QUADS, quad = i % QUADS;
        const float4 *source = qkv + place(token) * 3 * QUADS + quad;
        keys[token][quad] = source[QUADS];
        values[token][quad] = source[2 * QUADS];
    }
    for (int i = t; i < SPAN * SPAN; i += THREADS) bias[i] = biases[head * SPAN * SPAN + i];
    __syncthreads();
    if (t >= TOKENS) return;

    int own = place(t), row = t / WINDOW, column = t % WINDOW;
    float4 query[QUADS];
#pragma unroll
    for (int q = 0; q < QUADS; q++) query[q] = qkv[own * 3 * QUADS + q];

    float scores[TOKENS], highest = -3.4028235e38f;
#pragma unroll
    for (int other = 0; other < TOKENS; other++) {
        float product = 0.0f;
#pragma unroll
        for (int q = 0; q < QUADS; q++) product += dot(query[q], keys[other][q]);
        int y = other / WINDOW, x = other % WINDOW;
        // Pixels that the shift brought together from opposite edges must not see each other.
        bool together = (top + y >= side) == (top + row >= side) && (left + x >= side) == (left + column >= side);
        scores[other] = SCALE * product + bias[(row + WINDOW - 1 - y) * SPAN + column + WINDOW - 1 - x] +
                        (together ? 0.0f : -100.0f);
        highest = fmaxf(highest, scores[other]);
    }

    float total = 0.0f;
    float4 mixed[QUADS] = {};
#pragma unroll
    for (int other = 0; other < TOKENS; other++) {
        float weight = expf(scores[other] - highest);
        total += weight;
#pragma unroll
        for (int q = 0; q < QUADS; q++) {
            float4 value = values[other][q];
            mixed[q].x += weight * value.x;
            mixed[q].y += weight * value.y;
            mixed[q].z += weight * value.z;
            mixed[q].w += weight * value.w;
        }
    }
    float share = 1.0f / total;
#pragma unroll
    for (int q = 0; q < QUADS; q++)
        output[own * QUADS + q] =
            make_float4(mixed[q].x * share, mixed[q].y * share, mixed[q].z * share, mixed[q].w * share);
}
