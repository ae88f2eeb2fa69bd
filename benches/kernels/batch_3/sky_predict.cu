// The four correlations that an interferometer would measure of a sky of point and Gaussian sources.
constexpr int BLOCK = 128;

struct __align__(16) Source {
    float l, m, n, spectral_index;
    float i, q, diagonal, circular;
    float a, b, c;
    unsigned is_extended;
};

static __device__ __forceinline__ void add_product(float2 &sum, float2 a, float2 b) {
    sum.x += a.x * b.x - a.y * b.y;
    sum.y += a.x * b.y + a.y * b.x;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
sky_predict(const float3 *__restrict__ uvw, const float *__restrict__ channels, int channel_count,
            const Source *__restrict__ sky, int source_count, float2 *__restrict__ out, int samples) {
    __shared__ Source sources[BLOCK];
    int t = threadIdx.x, index = blockIdx.x * blockDim.x + t;
    int sample = min(index, samples - 1);
    float ratio = channels[sample % channel_count];
    float3 baseline = uvw[sample / channel_count];
    float u = baseline.x * ratio, v = baseline.y * ratio, w = baseline.z * ratio;
    float log_ratio = logf(ratio);

    float2 xx = {}, xy = {}, yx = {}, yy = {};
    for (int first = 0; first < source_count; first += BLOCK) {
        int count = min(BLOCK, source_count - first);
        if (t < count) sources[t] = sky[first + t];
        __syncthreads();
        for (int k = 0; k < count; k++) {
            Source s = sources[k];
            float sine, cosine;
            sincosf(fmaf(u, s.l, fmaf(v, s.m, w * s.n)), &sine, &cosine);
            float exponent = s.spectral_index * log_ratio;
            if (s.is_extended) exponent -= s.a * u * u + s.b * u * v + s.c * v * v;
            float gain = expf(exponent);
            float2 fringe = {gain * cosine, -gain * sine};
            xx.x += (s.i + s.q) * fringe.x;
            xx.y += (s.i + s.q) * fringe.y;
            add_product(xy, {s.diagonal, s.circular}, fringe);
            add_product(yx, {s.diagonal, -s.circular}, fringe);
            yy.x += (s.i - s.q) * fringe.x;
            yy.y += (s.i - s.q) * fringe.y;
        }
        __syncthreads();
    }
    if (index < samples) {
        out[4 * index] = xx;
        out[4 * index + 1] = xy;
        out[4 * index + 2] = yx;
        out[4 * index + 3] = yy;
    }
}
