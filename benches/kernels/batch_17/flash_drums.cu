// How hydrocarbon feeds split into vapour and liquid, by the Peng-Robinson equation of state.

constexpr int N = 6;
constexpr double SQRT_2 = 1.4142135623730951, TAU = 6.283185307179586;

// The critical temperature and pressure, in kelvin and bar, and the acentric factor.
__device__ constexpr double SPECIES[N][3] = {
    {304.13, 73.77, 0.224},  // Carbon dioxide
    {190.56, 45.99, 0.011},  // Methane
    {305.32, 48.72, 0.099},  // Ethane
    {369.83, 42.48, 0.152},  // Propane
    {469.7, 33.7, 0.252},    // Pentane
    {617.7, 21.1, 0.49},     // Decane
};

struct Feed {
    double temperature, pressure, fractions[N];
};

struct Split {
    float vapour_share, vapour[N];
};

enum Phase { LIQUID, VAPOUR };

__device__ __forceinline__ double dot(const double* a, const double* b) {
    double sum = a[0] * b[0];
#pragma unroll
    for (int i = 1; i < N; i++) sum += a[i] * b[i];
    return sum;
}

// The least or the greatest root of the cubic equation of state.
__device__ __forceinline__ double compressibility(double a, double b, Phase phase) {
    double c2 = b - 1.0, c1 = a - b * (3.0 * b + 2.0), c0 = b * (b * b + b - a);
    double q = (c2 * c2 - 3.0 * c1) / 9.0;
    double r = (c2 * (2.0 * c2 * c2 - 9.0 * c1) + 27.0 * c0) / 54.0;
    double root;
    if (r * r < q * q * q) {
        root = -2.0 * sqrt(q) * cos((acos(r / (q * sqrt(q))) + (phase == LIQUID ? 0.0 : TAU)) / 3.0);
    } else {
        double s = -copysign(cbrt(fabs(r) + sqrt(r * r - q * q * q)), r);
        root = s + q / s;
    }
    return root - c2 / 3.0;
}

// `affinities` holds one less each pair's interaction coefficient.
__device__ __forceinline__ void log_fugacities(const double* root_attractions, const double* covolumes,
                                               const double* __restrict__ affinities, const double* x,
                                               Phase phase, double* out) {
    double weighted[N], pulls[N];
#pragma unroll
    for (int i = 0; i < N; i++) weighted[i] = x[i] * root_attractions[i];
#pragma unroll
    for (int i = 0; i < N; i++) pulls[i] = root_attractions[i] * dot(affinities + i * N, weighted);
    double a = dot(x, pulls), b = dot(x, covolumes);
    double z = compressibility(a, b, phase);
    double repulsion = log(z - b);
    double attraction = log((z + (1.0 + SQRT_2) * b) / (z + (1.0 - SQRT_2) * b)) / (2.0 * SQRT_2 * b);
    double per_covolume = (z - 1.0 + a * attraction) / b;
#pragma unroll
    for (int i = 0; i < N; i++) out[i] = covolumes[i] * per_covolume - repulsion - 2.0 * pulls[i] * attraction;
}

// Solves the Rachford-Rice equation by Newton's method, within a bracket.
__device__ __forceinline__ double vapour_share(const double* feed, const double* ratios, double share) {
    double low = 0.0, high = 1.0;
    for (int round = 0; round < 40; round++) {
        double value = 0.0, slope = 0.0;
#pragma unroll
        for (int i = 0; i < N; i++) {
            double term = (ratios[i] - 1.0) / (1.0 + share * (ratios[i] - 1.0));
            value += feed[i] * term;
            slope += feed[i] * term * term;
        }
        double step = value / slope;
        if (fabs(step) < 1e-9) break;
        if (value > 0.0) low = share;
        else high = share;
        share += step;
        if (!(share >= low && share < high)) share = 0.5 * (low + high);
    }
    return share;
}

extern "C" __global__ void flash_drums(const Feed* __restrict__ feeds, const double* __restrict__ affinities,
                                       Split* __restrict__ splits, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Feed feed = feeds[index];
    double root_attractions[N], covolumes[N], ratios[N];
#pragma unroll
    for (int i = 0; i < N; i++) {
        double t = feed.temperature / SPECIES[i][0], p = feed.pressure / SPECIES[i][1], acentric = SPECIES[i][2];
        double kappa = 0.37464 + acentric * (1.54226 - 0.26992 * acentric);
        root_attractions[i] = sqrt(0.45724 * p) / t * (1.0 + kappa * (1.0 - sqrt(t)));
        covolumes[i] = 0.0778 * p / t;
        // Wilson's estimate.
        ratios[i] = exp(5.373 * (1.0 + acentric) * (1.0 - 1.0 / t)) / p;
    }

    double share = 0.5, vapour[N];
    for (int round = 0; round < 30; round++) {
        share = vapour_share(feed.fractions, ratios, share);
        double liquid[N], in_liquid[N], in_vapour[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            liquid[i] = feed.fractions[i] / (1.0 + share * (ratios[i] - 1.0));
            vapour[i] = ratios[i] * liquid[i];
        }
        log_fugacities(root_attractions, covolumes, affinities, liquid, LIQUID, in_liquid);
        log_fugacities(root_attractions, covolumes, affinities, vapour, VAPOUR, in_vapour);
        bool settled = true;
#pragma unroll
        for (int i = 0; i < N; i++) {
            double next = exp(in_liquid[i] - in_vapour[i]);
            settled &= fabs(next - ratios[i]) < 1e-6 * ratios[i];
            ratios[i] = next;
        }
        if (settled) break;
    }
    splits[index].vapour_share = share;
#pragma unroll
    for (int i = 0; i < N; i++) splits[index].vapour[i] = vapour[i];
}
