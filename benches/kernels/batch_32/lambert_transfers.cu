// A porkchop plot. For each date of departure and of arrival, Izzo's method solves Lambert's problem for the direct
// prograde transfer.

constexpr int MAX_ITERATIONS = 12;

struct State {
    double time;
    double3 position, velocity;
};

__device__ __forceinline__ double length(double x, double y, double z) { return sqrt(x * x + y * y + z * z); }
__device__ __forceinline__ double length(double3 v) { return length(v.x, v.y, v.z); }

__device__ __forceinline__ double3 cross(double3 a, double3 b) {
    return make_double3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

__device__ __forceinline__ double flight_time(double x, double y, double lambda) {
    const double e = 1.0 - x * x;
    if (fabs(x - 1.0) < 0.01) {
        // Battin's series, as the closed form cancels near a parabola.
        const double eta = y - lambda * x, z = 0.5 * (1.0 - lambda - x * eta);
        double series = 1.0;
#pragma unroll
        for (int k = 5; k >= 0; k--) series = 1.0 + series * z * (3.0 + k) / (2.5 + k);
        return 0.5 * eta * (eta * eta * series * (4.0 / 3.0) + 4.0 * lambda);
    }
    const double root = sqrt(fabs(e));
    const double psi = e > 0.0 ? acos(x * y + lambda * e) : log((y - x * lambda) * root + x * y + lambda * e);
    return (psi / root - x + lambda * y) / e;
}

// Householder's iteration for Lancaster's x and y.
__device__ __forceinline__ bool solve(double lambda, double target, double& x, double& y) {
    const double l2 = lambda * lambda, l3 = l2 * lambda;
    const double t0 = acos(lambda) + lambda * sqrt(1.0 - l2), t1 = 2.0 / 3.0 * (1.0 - l3);
    if (target < t1) {
        x = 2.5 * t1 * (t1 - target) / (target * (1.0 - l2 * l3)) + 1.0;
    } else {
        x = pow(t0 / target, target >= t0 ? 2.0 / 3.0 : 1.0 / log2(t0 / t1)) - 1.0;
    }
    for (int n = 0; n < MAX_ITERATIONS; n++) {
        y = sqrt(1.0 - l2 * (1.0 - x * x));
        const double t = flight_time(x, y, lambda);
        const double over_e = 1.0 / (1.0 - x * x), over_y = 1.0 / y;
        const double over_y2 = over_y * over_y, over_y3 = over_y2 * over_y;
        const double d1 = (3.0 * t * x - 2.0 + 2.0 * l3 * x * over_y) * over_e;
        const double d2 = (3.0 * t + 5.0 * x * d1 + 2.0 * (1.0 - l2) * l3 * over_y3) * over_e;
        const double d3 = (7.0 * x * d2 + 8.0 * d1 - 6.0 * (1.0 - l2) * l2 * l3 * x * (over_y3 * over_y2)) * over_e;
        const double miss = t - target;
        const double step = miss * (d1 * d1 - 0.5 * miss * d2) / (d1 * (d1 * d1 - miss * d2) + d3 * miss * miss / 6.0);
        x -= step;
        if (fabs(step) < 1e-7) {
            y = sqrt(1.0 - l2 * (1.0 - x * x));
            return true;
        }
    }
    return false;
}

__device__ __forceinline__ float excess(const State& planet, double3 normal, double scale, double radial,
                                        double across) {
    const double3 p = planet.position, v = planet.velocity, t = cross(normal, p);
    return (float)length(scale * (radial * p.x + across * t.x) - v.x, scale * (radial * p.y + across * t.y) - v.y,
                         scale * (radial * p.z + across * t.z) - v.z);
}

// The speeds relative to the two planets.
__device__ __forceinline__ float2 transfer(const State& from, const State& to, double mu) {
    if (to.time <= from.time) return make_float2(-1.0f, -1.0f);
    const double3 a = from.position, b = to.position, normal = cross(a, b);
    const double r1 = length(a), r2 = length(b), chord = length(b.x - a.x, b.y - a.y, b.z - a.z);
    const double s = 0.5 * (r1 + r2 + chord), way = copysign(1.0, normal.z);
    const double lambda = way * sqrt(1.0 - chord / s);
    double x, y;
    if (!solve(lambda, sqrt(2.0 * mu / (s * s * s)) * (to.time - from.time), x, y)) return make_float2(-1.0f, -1.0f);

    const double gamma = sqrt(0.5 * mu * s), rho = (r1 - r2) / chord;
    const double minus = lambda * y - x, plus = lambda * y + x;
    const double across = way * sqrt(1.0 - rho * rho) * (y + lambda * x) / length(normal);
    return make_float2(excess(from, normal, gamma / (r1 * r1), minus - rho * plus, across),
                       excess(to, normal, gamma / (r2 * r2), -minus - rho * plus, across));
}

// A pair of dates with no transfer gets -1.
extern "C" __global__ void lambert_transfers(const State* __restrict__ departures, int width,
                                             const State* __restrict__ arrivals, int height,
                                             float2* __restrict__ speeds, float mu) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height) return;
    speeds[i] = transfer(departures[i % width], arrivals[i / width], mu);
}
