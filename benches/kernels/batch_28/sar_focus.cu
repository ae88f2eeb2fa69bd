// Forms a synthetic-aperture radar image by back-projecting range-compressed pulses onto terrain. Ranges are in double
// precision, as they are hundreds of thousands of wavelengths.

struct __align__(16) Pulse {
    double x, y, z;
    // The range of the first sample.
    double near_range;
};

extern "C" __global__ void sar_focus(const Pulse* __restrict__ pulses, int pulse_count,
                                     const float2* __restrict__ echoes, const float* __restrict__ terrain,
                                     float2* __restrict__ image, int side, int samples, float pixel_size,
                                     float samples_per_metre, float wavelength) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    const double px = (x - 0.5 * side) * pixel_size, py = (y - 0.5 * side) * pixel_size;
    const double pz = terrain[y * side + x];
    const double turns_per_metre = 2.0 / wavelength;

    float2 sum = make_float2(0.0f, 0.0f);
    for (int p = 0; p < pulse_count; p++) {
        const Pulse pulse = pulses[p];
        const double dx = pulse.x - px, dy = pulse.y - py, dz = pulse.z - pz;
        const double range = sqrt(dx * dx + dy * dy + dz * dz);
        const double position = (range - pulse.near_range) * samples_per_metre;
        const int below = (int)position;
        if (position < 0.0 || below >= samples - 1) continue;

        const float2 a = echoes[p * samples + below], b = echoes[p * samples + below + 1];
        const float t = (float)(position - trunc(position));
        const float real = a.x + t * (b.x - a.x), imaginary = a.y + t * (b.y - a.y);

        const double turns = range * turns_per_metre;
        float s, c;
        sincospif(2.0f * (float)(turns - trunc(turns)), &s, &c);
        sum.x += real * c - imaginary * s;
        sum.y += real * s + imaginary * c;
    }
    image[y * side + x] = sum;
}
