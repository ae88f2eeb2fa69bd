// Font rasterisation. A block flattens one glyph's curves, then finds the exact area that each pixel has inside.

constexpr int THREADS = 256, SIDE = 32, MAX_SEGMENTS = 64, MAX_PIECES = 8;

enum Kind { LINE, QUADRATIC, CUBIC };

// The points are in font units.
struct Segment {
    Kind kind;
    short2 p[4];
};

// An outline, at a size and a fractional offset from the middle of its cell.
struct Glyph {
    int start, end;
    float scale, x, y;
};

__device__ __forceinline__ int bend(short2 a, short2 b, short2 c) {
    return max(abs(a.x - 2 * b.x + c.x), abs(a.y - 2 * b.y + c.y));
}

// How many straight pieces stay within a tenth of a pixel.
__device__ __forceinline__ int count_pieces(const Segment &s, float scale) {
    int most = 0;
    if (s.kind == QUADRATIC) most = bend(s.p[0], s.p[1], s.p[2]);
    if (s.kind == CUBIC) most = 3 * max(bend(s.p[0], s.p[1], s.p[2]), bend(s.p[1], s.p[2], s.p[3]));
    return min(max((int)ceilf(sqrtf(2.5f * scale * most)), 1), MAX_PIECES);
}

template <int N> __device__ __forceinline__ float2 blend(const short2 *points, const float (&weights)[N]) {
    float2 sum = make_float2(points[0].x * weights[0], points[0].y * weights[0]);
#pragma unroll
    for (int i = 1; i < N; i++) {
        sum.x += points[i].x * weights[i];
        sum.y += points[i].y * weights[i];
    }
    return sum;
}

__device__ __forceinline__ float2 place(const Segment &segment, const Glyph &glyph, float t) {
    float s = 1.0f - t;
    float2 p;
    if (segment.kind == LINE) p = blend<2>(segment.p, {s, t});
    else if (segment.kind == QUADRATIC) p = blend<3>(segment.p, {s * s, 2.0f * s * t, t * t});
    else p = blend<4>(segment.p, {s * s * s, 3.0f * s * s * t, 3.0f * s * t * t, t * t * t});
    return make_float2(p.x * glyph.scale + glyph.x, p.y * glyph.scale + glyph.y);
}

// The mean of x, clamped to a pixel, as it runs from `low` to `high`.
__device__ __forceinline__ float mean_inside(float low, float high) {
    float a = __saturatef(low), b = __saturatef(high);
    if (high - low < 1e-5f) return a;
    return (0.5f * (b - a) * (a + b) + (fmaxf(high, 1.0f) - fmaxf(low, 1.0f))) / (high - low);
}

extern "C" __global__ void __launch_bounds__(THREADS)
    glyph_raster(const Glyph *__restrict__ glyphs, const Segment *__restrict__ segments,
                 float4 *__restrict__ atlas) {
    __shared__ float4 edges[MAX_SEGMENTS * MAX_PIECES];
    __shared__ int totals[THREADS / 32], edge_count;
    int t = threadIdx.x, warp = t / 32, lane = t % 32;
    const Glyph glyph = glyphs[blockIdx.x];
    Segment segment;
    int pieces = 0;
    if (glyph.start + t < glyph.end) {
        segment = segments[glyph.start + t];
        pieces = count_pieces(segment, glyph.scale);
    }

    int running = pieces;
#pragma unroll
    for (int offset = 1; offset < 32; offset *= 2) {
        int below = __shfl_up_sync(0xffffffff, running, offset);
        if (lane >= offset) running += below;
    }
    if (lane == 31) totals[warp] = running;
    __syncthreads();
    int first = running - pieces;
    for (int w = 0; w < warp; w++) first += totals[w];

    if (pieces > 0) {
        float2 from = place(segment, glyph, 0.0f);
        for (int piece = 0; piece < pieces; piece++) {
            float2 to = place(segment, glyph, (float)(piece + 1) / pieces);
            edges[first + piece] = make_float4(from.x, from.y, to.x, to.y);
            from = to;
        }
    }
    if (t == THREADS - 1) edge_count = first + pieces;
    __syncthreads();

    float left = 4 * t % SIDE - SIDE / 2, top = 4 * t / SIDE - SIDE / 2;
    float areas[4] = {};
    for (int e = 0, count = edge_count; e < count; e++) {
        float4 edge = edges[e];
        float start = edge.y - top, end = edge.w - top;
        float entry = __saturatef(start), exit = __saturatef(end);
        if (entry == exit) continue;
        float slope = (edge.z - edge.x) / (end - start);
        float a = edge.x - left + (entry - start) * slope, b = edge.x - left + (exit - start) * slope;
#pragma unroll
        for (int i = 0; i < 4; i++)
            areas[i] += (exit - entry) * (1.0f - mean_inside(fminf(a, b) - i, fmaxf(a, b) - i));
    }
#pragma unroll
    for (int i = 0; i < 4; i++) areas[i] = fminf(fabsf(areas[i]), 1.0f);
    atlas[blockIdx.x * THREADS + t] = make_float4(areas[0], areas[1], areas[2], areas[3]);
}
