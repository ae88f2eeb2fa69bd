// Splits the hydrocarbons of each cell of a reservoir into oil and gas, by successive substitution with the
// Peng-Robinson equation of state. A thread takes one cell.

constexpr int N = 6;
constexpr int MAX_ROUNDS = 30;
constexpr int MAX_NEWTON_STEPS = 20;
constexpr double SQRT_2 = 1.4142135623730951, TAU = 6.283185307179586;

struct Component {
    double critical_pressure, critical_temperature, acentric_factor, interactions[N];
};

struct Cell {
    double pressure, temperature, feed[N];
};

struct Split {
    float gas_fraction, compressibilities[2], oil[N], gas[N];
};

enum Phase { OIL, GAS };

__device__ __forceinline__ double dot(const double* a, const double* b) {
    double sum = a[0] * b[0];
#pragma unroll
    for (int k = 1; k < N; k++) sum += a[k] * b[k];
    return sum;
}

// The least root of the cubic for oil, and the greatest for gas.
__device__ __forceinline__ double compressibility(double a, double b, Phase phase) {
    const double c2 = b - 1.0, c1 = a - b * (3.0 * b + 2.0), c0 = b * (b * b + b - a);
    const double q = (c2 * c2 - 3.0 * c1) / 9.0;
    const double r = (c2 * (2.0 * c2 * c2 - 9.0 * c1) + 27.0 * c0) / 54.0;
    const double excess = r * r - q * q * q;
    double root;
    if (excess < 0.0) {
        root = -2.0 * sqrt(q) * cos((acos(r / (q * sqrt(q))) + (phase == GAS ? TAU : 0.0)) / 3.0);
    } else {
        const double s = -copysign(cbrt(fabs(r) + sqrt(excess)), r);
        root = s + q / s;
    }
    return root - c2 / 3.0;
}

// A phase's compressibility, and the logarithms of its fugacity coefficients.
__device__ __forceinline__ double fugacities(const Component* __restrict__ components, const double* root_a,
                                             const double* volumes, const double* fractions, Phase phase,
                                             double* logarithms) {
    double weighted[N], pulls[N];
#pragma unroll
    for (int j = 0; j < N; j++) weighted[j] = fractions[j] * root_a[j];
#pragma unroll
    for (int i = 0; i < N; i++) pulls[i] = root_a[i] * dot(components[i].interactions, weighted);
    const double a = dot(fractions, pulls), b = dot(fractions, volumes);
    const double z = compressibility(a, b, phase);
    const double attraction = log((z + (1.0 + SQRT_2) * b) / (z + (1.0 - SQRT_2) * b)) / (2.0 * SQRT_2 * b);
    const double repulsion = log(z - b), per_volume = (z - 1.0 + a * attraction) / b;
#pragma unroll
    for (int i = 0; i < N; i++) logarithms[i] = volumes[i] * per_volume - repulsion - 2.0 * pulls[i] * attraction;
    return z;
}

// Solves the Rachford-Rice equation by Newton's method, inside the bracket that its poles make.
__device__ __forceinline__ double gas_fraction(const double* feed, const double* ratios, double fraction) {
    double most = ratios[0], least = ratios[0];
#pragma unroll
    for (int k = 1; k < N; k++) most = fmax(most, ratios[k]), least = fmin(least, ratios[k]);
    double low = 1.0 / (1.0 - most), high = 1.0 / (1.0 - least);
    for (int n = 0; n < MAX_NEWTON_STEPS; n++) {
        if (!(low < fraction && fraction < high)) fraction = 0.5 * (low + high);
        double residual = 0.0, slope = 0.0;
#pragma unroll
        for (int k = 0; k < N; k++) {
            const double term = (ratios[k] - 1.0) / (1.0 + fraction * (ratios[k] - 1.0));
            residual += feed[k] * term;
            slope += feed[k] * term * term;
        }
        if (residual > 0.0) low = fraction;
        else high = fraction;
        const double step = residual / slope;
        fraction += step;
        if (fabs(step) < 1e-9) break;
    }
    return fraction;
}

extern "C" __global__ void phase_flash(const Component* __restrict__ components, const Cell* __restrict__ cells,
                                       Split* __restrict__ splits, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Cell cell = cells[i];
    double root_a[N], volumes[N], ratios[N];
#pragma unroll
    for (int k = 0; k < N; k++) {
        const double pressure = cell.pressure / components[k].critical_pressure;
        const double temperature = cell.temperature / components[k].critical_temperature;
        const double w = components[k].acentric_factor;
        const double root_alpha = 1.0 + (0.37464 + w * (1.54226 - 0.26992 * w)) * (1.0 - sqrt(temperature));
        root_a[k] = sqrt(0.45724 * pressure) * root_alpha / temperature;
        volumes[k] = 0.0778 * pressure / temperature;
        ratios[k] = exp(5.373 * (1.0 + w) * (1.0 - 1.0 / temperature)) / pressure;
    }

    double fraction = 0.5, oil[N], gas[N], oil_z, gas_z;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        fraction = gas_fraction(cell.feed, ratios, fraction);
#pragma unroll
        for (int k = 0; k < N; k++) {
            oil[k] = cell.feed[k] / (1.0 + fraction * (ratios[k] - 1.0));
            gas[k] = oil[k] * ratios[k];
        }
        double in_oil[N], in_gas[N];
        oil_z = fugacities(components, root_a, volumes, oil, OIL, in_oil);
        gas_z = fugacities(components, root_a, volumes, gas, GAS, in_gas);
        bool settled = true;
#pragma unroll
        for (int k = 0; k < N; k++) {
            const double updated = exp(in_oil[k] - in_gas[k]);
            settled &= fabs(updated - ratios[k]) < 1e-6 * ratios[k];
            ratios[k] = updated;
        }
        if (settled) break;
    }

    Split& split = splits[i];
    split.gas_fraction = (float)fmin(fmax(fraction, 0.0), 1.0);
    split.compressibilities[0] = (float)oil_z;
    split.compressibilities[1] = (float)gas_z;
#pragma unroll
    for (int k = 0; k < N; k++) split.oil[k] = (float)oil[k], split.gas[k] = (float)gas[k];
}
