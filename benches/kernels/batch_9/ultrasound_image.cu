// Delay-and-sum beamforming of plane-wave ultrasound, with a thread for each pixel.
// Lengths are in samples: the distance that sound travels between two of them.

// One steered transmission.
struct Wave {
    float sin, cos, delay;
};

extern "C" __global__ void __launch_bounds__(256)
ultrasound_image(const float2* __restrict__ echoes, const Wave* __restrict__ waves,
                 const float* __restrict__ elements, const float* __restrict__ xs,
                 const float* __restrict__ depths, float* __restrict__ image, int samples,
                 float cycles_per_sample, float f_number, int n_waves, int n_elements, int width, int height) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) return;
    const float x = xs[column], z = depths[row];
    const float per_aperture = 2.0f * f_number / z;
    const float half_turns = 2.0f * cycles_per_sample;

    float real = 0.0f, imaginary = 0.0f;
    for (int e = 0; e < n_elements; ++e) {
        const float dx = x - elements[e];
        const float offset = dx * per_aperture;
        if (fabsf(offset) >= 1.0f) continue;
        const float window = 1.0f - offset * offset;
        const float back = sqrtf(fmaf(dx, dx, z * z));
        for (int w = 0; w < n_waves; ++w) {
            const Wave wave = waves[w];
            const float path = fmaf(x, wave.sin, fmaf(z, wave.cos, wave.delay)) + back;
            const int k = (int)path;
            if (path < 0.0f || k >= samples - 1) continue;
            const float2* at = echoes + ((e * n_waves + w) * samples + k);
            const float2 before = at[0], after = at[1];
            const float t = path - (float)k;
            const float i = before.x + t * (after.x - before.x), q = before.y + t * (after.y - before.y);
            // Put back the carrier's phase.
            float s, c;
            sincospif(half_turns * path, &s, &c);
            real += window * (i * c - q * s);
            imaginary += window * (i * s + q * c);
        }
    }
    image[row * width + column] = hypotf(real, imaginary);
}
