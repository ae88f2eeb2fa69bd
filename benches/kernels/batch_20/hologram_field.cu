// The light that a cloud of points sends to each pixel of a holographic display, in Fresnel's approximation.

constexpr int BATCH = 256;
// Phases are fractions of a turn in 32 bits, so they wrap exactly.
constexpr float RADIANS_PER_UNIT = 3.14159265359f / 2147483648.0f;

struct __align__(16) Source {
    short x, y;
    unsigned curvature;    // The phase for each square pixel of distance, which falls with depth.
    unsigned short reach;  // How far away, in pixels, the fringes become too fine for the display.
    unsigned short phase;
    float amplitude;
};

extern "C" __global__ void __launch_bounds__(BATCH)
hologram_field(const Source* __restrict__ sources, float2* __restrict__ field, int width, int height, int count) {
    __shared__ Source staged[BATCH];
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    int t = threadIdx.y * 16 + threadIdx.x;

    float real = 0.0f, imaginary = 0.0f;
    for (int first = 0; first < count; first += BATCH) {
        int length = min(BATCH, count - first);
        if (t < length) staged[t] = sources[first + t];
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < length; k++) {
            const Source source = staged[k];
            int dx = abs(x - source.x), dy = abs(y - source.y);
            if (max(dx, dy) > source.reach) continue;
            unsigned phase = source.curvature * (dx * dx + dy * dy) + ((unsigned)source.phase << 16);
            float s, c;
            sincosf((int)phase * RADIANS_PER_UNIT, &s, &c);
            real += source.amplitude * c;
            imaginary += source.amplitude * s;
        }
        __syncthreads();
    }

    if (x < width && y < height) field[y * width + x] = make_float2(real, imaginary);
}
