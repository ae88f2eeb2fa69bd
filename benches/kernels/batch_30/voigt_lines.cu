// A gas's absorption spectrum in each layer of an atmosphere, summed line by line. The Voigt profile is Humlicek's
// approximation in four regions.

constexpr int TILE = 256;
// How far a line reaches, in wavenumbers.
constexpr float CUTOFF = 25.0f;
constexpr float REFERENCE_TEMPERATURE = 296.0f;
constexpr float SECOND_RADIATION_CONSTANT = 1.438777f;
constexpr float INVERSE_ROOT_PI = 0.5641896f;

struct Line {
    double centre;
    float strength, lower_energy, air_width, width_exponent, pressure_shift, mass;
};

struct Layer {
    float temperature, pressure;
};

// A line's distance from `origin`, its inverse Doppler width, the ratio of its two widths, and its height.
__device__ __forceinline__ float4 in_layer(const Line& line, const Layer& layer, double origin) {
    const float cooling = REFERENCE_TEMPERATURE / layer.temperature;
    const float exponent = SECOND_RADIATION_CONSTANT * line.lower_energy * (1.0f - cooling) / REFERENCE_TEMPERATURE;
    const float strength = line.strength * cooling * expf(exponent);
    const float lorentz = line.air_width * layer.pressure * powf(cooling, line.width_exponent);
    const float scale = 1.0f / (4.301e-7f * (float)line.centre * sqrtf(layer.temperature / line.mass));
    const float offset = (float)(line.centre - origin) + line.pressure_shift * layer.pressure;
    return make_float4(offset, scale, lorentz * scale, strength * scale * INVERSE_ROOT_PI);
}

__device__ __forceinline__ float2 operator*(float2 a, float2 b) {
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// The polynomial with these coefficients, highest first.
template <int N>
__device__ __forceinline__ float2 polynomial(float2 z, const float (&coefficients)[N]) {
    float2 sum = make_float2(coefficients[0] * z.x + coefficients[1], coefficients[0] * z.y);
#pragma unroll
    for (int i = 2; i < N; i++) {
        sum = sum * z;
        sum.x += coefficients[i];
    }
    return sum;
}

__device__ __forceinline__ float real_quotient(float2 a, float2 b) {
    return (a.x * b.x + a.y * b.y) / (b.x * b.x + b.y * b.y);
}

__device__ __forceinline__ float voigt(float x, float y) {
    const float2 t = make_float2(y, -x);
    const float2 u = t * t;
    const float reach = fabsf(x) + y;
    if (reach >= 15.0f) return INVERSE_ROOT_PI * real_quotient(t, make_float2(u.x + 0.5f, u.y));
    if (reach >= 5.5f)
        return real_quotient(t * polynomial(u, {INVERSE_ROOT_PI, 1.410474f}), polynomial(u, {1.0f, 3.0f, 0.75f}));
    if (y >= 0.195f * fabsf(x) - 0.176f) {
        const float2 above = polynomial(t, {0.5642236f, 3.778987f, 11.96482f, 20.20933f, 16.4955f});
        return real_quotient(above, polynomial(t, {1.0f, 6.699398f, 21.69274f, 39.27121f, 38.82363f, 16.4955f}));
    }
    const float2 above = polynomial(u, {0.56419f, -1.320522f, 35.76683f, -219.0313f, 1540.787f, -3321.99f, 36183.31f});
    const float2 below =
        polynomial(u, {-1.0f, 1.841439f, -61.57037f, 364.2191f, -2186.181f, 9022.228f, -24322.84f, 32066.6f});
    return expf(u.x) * cosf(u.y) - real_quotient(t * above, below);
}

__device__ __forceinline__ int lines_below(const Line* __restrict__ lines, int count, double wavenumber) {
    int low = 0, high = count;
    while (low < high) {
        const int middle = (low + high) >> 1;
        if (lines[middle].centre < wavenumber) low = middle + 1;
        else high = middle;
    }
    return low;
}

// The lines are sorted by their centres.
extern "C" __global__ void __launch_bounds__(256)
    voigt_lines(const Line* __restrict__ lines, int count, const Layer* __restrict__ layers,
                float* __restrict__ absorption, int points, float start, float spacing) {
    __shared__ float4 shapes[TILE];
    const int t = threadIdx.x, level = blockIdx.y;
    const int first_point = blockIdx.x * TILE;
    const double origin = start + first_point * (double)spacing;
    const int begin = lines_below(lines, count, origin - CUTOFF);
    const int end = lines_below(lines, count, origin + (TILE * spacing + CUTOFF));
    const Layer layer = layers[level];

    const float here = t * spacing;
    float sum = 0.0f;
    for (int base = begin; base < end; base += TILE) {
        const int length = min(TILE, end - base);
        if (t < length) shapes[t] = in_layer(lines[base + t], layer, origin);
        __syncthreads();
        for (int i = 0; i < length; i++) {
            const float4 shape = shapes[i];
            const float distance = here - shape.x;
            if (fabsf(distance) <= CUTOFF) sum += shape.w * voigt(distance * shape.y, shape.z);
        }
        __syncthreads();
    }
    if (first_point + t < points) absorption[level * points + first_point + t] = sum;
}
