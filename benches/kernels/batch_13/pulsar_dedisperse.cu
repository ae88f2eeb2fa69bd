// Sums a radio telescope's frequency channels along the delay curve of each trial dispersion measure.

constexpr int LANES = 64;
constexpr int TRIALS = 4;
constexpr int PER_THREAD = 4;

// `spectra` has a row for each channel, longer than `duration` by the greatest delay.
extern "C" __global__ void __launch_bounds__(LANES * TRIALS)
pulsar_dedisperse(const unsigned char* __restrict__ spectra, const float* __restrict__ delays,
                  const float* __restrict__ measures, unsigned* __restrict__ series, int row_length,
                  int duration, int channels) {
    __shared__ int shifts[TRIALS][LANES];
    int tx = threadIdx.x, ty = threadIdx.y;
    int trial = blockIdx.y * TRIALS + ty;
    int first = blockIdx.x * LANES * PER_THREAD + tx;
    float measure = measures[trial];

    unsigned sums[PER_THREAD] = {};
    for (int base = 0; base < channels; base += LANES) {
        int count = min(LANES, channels - base);
        if (tx < count) {
            shifts[ty][tx] = __float2int_rn(measure * delays[base + tx]);
        }
        __syncthreads();
#pragma unroll 4
        for (int channel = 0; channel < count; channel++) {
            const unsigned char* start = spectra + ((base + channel) * row_length + first + shifts[ty][channel]);
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                sums[k] += start[k * LANES];
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        int time = first + k * LANES;
        if (time < duration) series[trial * duration + time] = sums[k];
    }
}
