// The power spectra of a radio receiver's samples, through a polyphase filter bank and a radix-4 FFT in shared memory.

constexpr int CHANNELS = 1024, THREADS = CHANNELS / 4, TAPS = 8;

__device__ __forceinline__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
__device__ __forceinline__ float2 operator-(float2 a, float2 b) { return make_float2(a.x - b.x, a.y - b.y); }
__device__ __forceinline__ float2 operator*(float2 a, float2 b) {
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ __forceinline__ void butterfly(float2 (&v)[4]) {
    const float2 even = v[0] + v[2], odd = v[1] + v[3], gap = v[0] - v[2];
    const float2 turned = make_float2(v[1].y - v[3].y, v[3].x - v[1].x);
    v[0] = even + odd, v[1] = gap + turned, v[2] = even - odd, v[3] = gap - turned;
}

extern "C" __global__ void __launch_bounds__(THREADS)
polyphase_bank(const char2 *__restrict__ samples, const float *__restrict__ window,
               const float2 *__restrict__ twiddles, float *__restrict__ spectra, int frames) {
    __shared__ float2 exchange[2][CHANNELS];
    const int t = threadIdx.x, block = blockIdx.x;
    float powers[4] = {};
    for (int frame = 0; frame < frames; frame++) {
        const char2 *history = samples + (block * frames + frame) * CHANNELS;
        float2 v[4];
#pragma unroll
        for (int r = 0; r < 4; r++) {
            v[r] = make_float2(0.0f, 0.0f);
#pragma unroll
            for (int tap = 0; tap < TAPS; tap++) {
                const int at = tap * CHANNELS + t + r * THREADS;
                const char2 sample = history[at];
                const float weight = window[at];
                v[r].x += weight * sample.x, v[r].y += weight * sample.y;
            }
        }

        // Stockham's transform.
        butterfly(v);
#pragma unroll
        for (int stage = 0; stage < 4; stage++) {
            float2 *buffer = exchange[stage & 1];
            const int span = 1 << (2 * stage), low = t & (span - 1);
#pragma unroll
            for (int r = 0; r < 4; r++) buffer[(t - low) * 4 + low + r * span] = v[r];
            __syncthreads();
            const int angle = (t & (4 * span - 1)) * (THREADS / (4 * span));
            v[0] = buffer[t];
#pragma unroll
            for (int r = 1; r < 4; r++) v[r] = buffer[t + r * THREADS] * twiddles[r * angle];
            butterfly(v);
        }
#pragma unroll
        for (int r = 0; r < 4; r++) powers[r] += v[r].x * v[r].x + v[r].y * v[r].y;
    }
#pragma unroll
    for (int r = 0; r < 4; r++)
        spectra[block * CHANNELS + ((t + r * THREADS + CHANNELS / 2) & (CHANNELS - 1))] = powers[r] / frames;
}
