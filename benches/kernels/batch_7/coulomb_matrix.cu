// The Coulomb matrix of a basis of s-type Gaussians, and its gradient. A warp sums the integrals of one shell pair.

// The Boys functions of orders 0 to 7 are tabulated at this many points a unit, up to TABLE_END.
constexpr double PER_UNIT = 8.0, TABLE_END = 32.0;
constexpr double HALF_ROOT_PI = 0.886226925452758;

// The product of two primitive Gaussians, itself a Gaussian.
struct Product {
    double x, y, z, exponent, coefficient;
};

// Pairs are sorted by falling Schwarz bound.
struct ShellPair {
    int start, end;
    double bound, density;
};

// The Boys functions of orders 0 and 1.
__device__ __forceinline__ void boys(const double *__restrict__ table, double t, double &zeroth, double &first) {
    if (t >= TABLE_END) {
        double root = rsqrt(t);
        zeroth = HALF_ROOT_PI * root;
        first = 0.5 * zeroth * root * root;
        return;
    }
    int nearest = (int)(t * PER_UNIT + 0.5);
    const double *row = table + 8 * nearest;
    double step = nearest / PER_UNIT - t;
    zeroth = row[6];
    first = row[7];
#pragma unroll
    for (int k = 5; k >= 0; k--) {
        zeroth = row[k] + zeroth * step * (1.0 / (k + 1));
        first = row[k + 1] + first * step * (1.0 / (k + 1));
    }
}

__device__ __forceinline__ double warp_sum(double value) {
#pragma unroll
    for (int offset = 16; offset > 0; offset /= 2) value += __shfl_xor_sync(0xffffffff, value, offset);
    return value;
}

extern "C" __global__ void __launch_bounds__(128)
    coulomb_matrix(const ShellPair *__restrict__ pairs, const Product *__restrict__ products,
                   const double *__restrict__ table, float4 *__restrict__ elements, float threshold, int n) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= n) return;
    const ShellPair bra = pairs[row];

    double potential = 0.0, gx = 0.0, gy = 0.0, gz = 0.0;
    for (int column = lane; column < n; column += 32) {
        const ShellPair ket = pairs[column];
        if (bra.bound * ket.bound < threshold) break;
        for (int j = ket.start; j < ket.end; j++) {
            const Product q = products[j];
            double charge = ket.density * q.coefficient;
            for (int i = bra.start; i < bra.end; i++) {
                const Product p = products[i];
                double dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
                double root = rsqrt(p.exponent + q.exponent);
                double reduced = p.exponent * q.exponent * root * root;
                double zeroth, first;
                boys(table, reduced * (dx * dx + dy * dy + dz * dz), zeroth, first);
                double scale = charge * p.coefficient * root;
                potential += scale * zeroth;
                double pull = 2.0 * reduced * scale * first;
                gx -= pull * dx;
                gy -= pull * dy;
                gz -= pull * dz;
            }
        }
    }

    float4 totals = make_float4(warp_sum(potential), warp_sum(gx), warp_sum(gy), warp_sum(gz));
    if (lane == 0) elements[row] = totals;
}
