// Radio astronomy: image-domain gridding. A block sums a baseline's visibilities onto a subgrid of 32 by 32 pixels.

constexpr int THREADS = 256, PER_THREAD = 4, PIXELS = THREADS * PER_THREAD;
constexpr int CHANNELS = 8, POLARISATIONS = 4;
// The time steps that are staged at once.
constexpr int BATCH = 16;

// A run of time steps, and the centre of their subgrid in half wavelengths.
struct Subgrid {
    int first, steps;
    float u, v, w;
};

// The path difference of a baseline towards a pixel.
__device__ __forceinline__ float delay(float u, float v, float w, float4 pixel) {
    return fmaf(u, pixel.x, fmaf(v, pixel.y, w * pixel.z));
}

// A pixel holds its direction cosines and its taper. Phases are in half turns.
extern "C" __global__ void __launch_bounds__(THREADS)
    visibility_grid(const Subgrid* __restrict__ subgrids, const float4* __restrict__ pixels,
                    const float* __restrict__ wavenumbers, const float3* __restrict__ baselines,
                    const float4* __restrict__ visibilities, float2* __restrict__ out) {
    __shared__ float4 staged[BATCH];
    __shared__ float4 samples[BATCH * CHANNELS * 2];
    int t = threadIdx.x;
    Subgrid subgrid = subgrids[blockIdx.x];
    float4 own[PER_THREAD];
    float shifts[PER_THREAD];
    float2 sums[PER_THREAD][POLARISATIONS] = {};
#pragma unroll
    for (int p = 0; p < PER_THREAD; p++) {
        own[p] = pixels[p * THREADS + t];
        shifts[p] = delay(subgrid.u, subgrid.v, subgrid.w, own[p]);
    }

    for (int done = 0; done < subgrid.steps; done += BATCH) {
        int first = subgrid.first + done, count = min(BATCH, subgrid.steps - done);
        __syncthreads();
        if (t < count) {
            float3 b = baselines[first + t];
            staged[t] = make_float4(b.x, b.y, b.z, 0.0f);
        }
        if (t < count * CHANNELS * 2) samples[t] = visibilities[first * CHANNELS * 2 + t];
        __syncthreads();

        for (int step = 0; step < count; step++) {
            float4 baseline = staged[step];
            float delays[PER_THREAD];
#pragma unroll
            for (int p = 0; p < PER_THREAD; p++) delays[p] = delay(baseline.x, baseline.y, baseline.z, own[p]);
            for (int c = 0; c < CHANNELS; c++) {
                float wavenumber = wavenumbers[c];
                float4 a = samples[(step * CHANNELS + c) * 2], b = samples[(step * CHANNELS + c) * 2 + 1];
                float re[POLARISATIONS] = {a.x, a.z, b.x, b.z}, im[POLARISATIONS] = {a.y, a.w, b.y, b.w};
#pragma unroll
                for (int p = 0; p < PER_THREAD; p++) {
                    float sine, cosine;
                    sincospif(fmaf(-delays[p], wavenumber, shifts[p]), &sine, &cosine);
#pragma unroll
                    for (int k = 0; k < POLARISATIONS; k++) {
                        sums[p][k].x = sums[p][k].x + re[k] * cosine - im[k] * sine;
                        sums[p][k].y = sums[p][k].y + re[k] * sine + im[k] * cosine;
                    }
                }
            }
        }
    }

    out += blockIdx.x * (POLARISATIONS * PIXELS) + t;
#pragma unroll
    for (int p = 0; p < PER_THREAD; p++) {
#pragma unroll
        for (int k = 0; k < POLARISATIONS; k++)
            out[k * PIXELS + p * THREADS] = make_float2(sums[p][k].x * own[p].w, sums[p][k].y * own[p].w);
    }
}
