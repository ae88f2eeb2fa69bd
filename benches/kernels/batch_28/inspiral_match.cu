// Matches gravitational-wave strain against TaylorF2 templates, a block for each. The phase, of thousands of radians,
// is in double precision.

constexpr int THREADS = 256;
constexpr double PI = 3.141592653589793;
constexpr double SUN = 4.925490947e-6;
constexpr double LAST_SPEED = 0.408248290463863;

struct __align__(16) Bin {
    double cube_root, logarithm;
    float2 strain;
    float frequency, amplitude;
};

struct Template {
    double first, second, spin, arrival;
};

__device__ __forceinline__ float block_sum(float x, float* partials) {
#pragma unroll
    for (int step = 16; step > 0; step >>= 1) x += __shfl_xor_sync(0xffffffff, x, step);
    if ((threadIdx.x & 31) == 0) partials[threadIdx.x >> 5] = x;
    __syncthreads();
    float total = 0.0f;
#pragma unroll
    for (int w = 0; w < THREADS / 32; w++) total += partials[w];
    return total;
}

// Gives each template's complex signal-to-noise ratio. `bins` ascend in frequency.
extern "C" __global__ void __launch_bounds__(THREADS)
inspiral_match(const Bin* __restrict__ bins, int bin_count, const Template* __restrict__ templates,
               float2* __restrict__ ratios) {
    __shared__ float partials[3][THREADS / 32];
    const Template source = templates[blockIdx.x];
    const double mass = source.first + source.second, eta = source.first * source.second / (mass * mass);
    // The post-Newtonian series of the phase, in half turns.
    const double leading = 3.0 / (128.0 * PI * eta);
    const double p2 = 3715.0 / 756.0 + 55.0 / 9.0 * eta;
    const double p3 = -16.0 * PI + (113.0 / 3.0 - 76.0 / 3.0 * eta) * source.spin;
    const double p4 = 15293365.0 / 508032.0 + eta * (27145.0 / 504.0 + 3085.0 / 72.0 * eta);
    const double p5 = PI * (38645.0 / 756.0 - 65.0 / 9.0 * eta);
    const double p6 = -278.253 + eta * (-3308.32 + eta * (44.0133 - 98.6304 * eta));
    const double p7 = PI * (77096675.0 / 254016.0 + eta * (378515.0 / 1512.0 - 74045.0 / 756.0 * eta));
    const double speed = cbrt(PI * SUN * mass), log_speed = log(speed);

    float real = 0.0f, imaginary = 0.0f, power = 0.0f;
    for (int i = threadIdx.x; i < bin_count; i += THREADS) {
        const Bin bin = bins[i];
        const double v = speed * bin.cube_root;
        if (v > LAST_SPEED) break;
        const double log_v = log_speed + bin.logarithm, v2 = v * v;
        double series = p7 * v + (p6 - 6848.0 / 21.0 * log_v);
        series = series * v + p5 * (1.0 + 3.0 * log_v);
        series = ((series * v + p4) * v + p3) * v + p2;
        const double phase = leading * (1.0 + v2 * series) / (v2 * v2 * v) + 2.0 * source.arrival * bin.frequency;
        float s, c;
        sincospif((float)(phase - 2.0 * floor(0.5 * phase)), &s, &c);
        real += bin.amplitude * (bin.strain.x * c - bin.strain.y * s);
        imaginary += bin.amplitude * (bin.strain.x * s + bin.strain.y * c);
        power += bin.amplitude * bin.amplitude;
    }
    real = block_sum(real, partials[0]);
    imaginary = block_sum(imaginary, partials[1]);
    power = block_sum(power, partials[2]);
    if (threadIdx.x == 0) ratios[blockIdx.x] = make_float2(real / sqrtf(power), imaginary / sqrtf(power));
}
