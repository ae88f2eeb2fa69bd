// Tolerancing of a camera lens: the image of a point through each of many imperfect copies.
// A block has one copy and one field angle, and a thread one point of the pupil in three colours.

constexpr int COLOURS = 3;
constexpr int THREADS = 256;

enum Shape : unsigned { FLAT, SPHERE, ASPHERE };

struct Surface {
    Shape shape;
    double curvature, conic, a4, a6, a8;
    double3 offset;
    double radius;
    double ratios[COLOURS];
};

__device__ __forceinline__ double dot(double3 a, double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ __forceinline__ void advance(double3& p, double3 d, double t) {
    p.x += d.x * t;
    p.y += d.y * t;
    p.z += d.z * t;
}

// Moves a ray to the surface, and gives the normal there.
__device__ __forceinline__ bool meet(const Surface& s, double3& p, double3 d, double3& normal) {
    advance(p, d, -p.z / d.z);
    if (s.shape == FLAT) {
        normal = {0.0, 0.0, 1.0};
        return true;
    }
    double c = s.curvature;
    if (s.shape == SPHERE) {
        double f = c * (p.x * p.x + p.y * p.y);
        double g = d.z - c * (p.x * d.x + p.y * d.y);
        double discriminant = g * g - c * f;
        if (discriminant < 0.0) return false;
        advance(p, d, f / (g + sqrt(discriminant)));
        normal = {-c * p.x, -c * p.y, 1.0 - c * p.z};
        return true;
    }
    double conic = s.conic, a4 = s.a4, a6 = s.a6, a8 = s.a8;
    for (int i = 0; i < 10; i++) {
        double r2 = p.x * p.x + p.y * p.y;
        double under = 1.0 - (1.0 + conic) * c * c * r2;
        if (under <= 0.0) return false;
        double root = sqrt(under);
        double sag = c * r2 / (1.0 + root) + r2 * r2 * (a4 + r2 * (a6 + r2 * a8));
        double slope = c / root + r2 * (4.0 * a4 + r2 * (6.0 * a6 + r2 * 8.0 * a8));
        double3 n = {-slope * p.x, -slope * p.y, 1.0};
        double gap = sag - p.z;
        if (fabs(gap) < 1e-10) {
            double scale = rsqrt(dot(n, n));
            normal = {n.x * scale, n.y * scale, scale};
            return true;
        }
        advance(p, d, gap / dot(n, d));
    }
    return false;
}

__device__ __forceinline__ bool trace(const Surface* __restrict__ lens, int count, int colour, double3& p,
                                      double3 d) {
    for (int i = 0; i < count; i++) {
        const Surface& s = lens[i];
        p = {p.x - s.offset.x, p.y - s.offset.y, p.z - s.offset.z};
        double3 n;
        if (!meet(s, p, d, n)) return false;
        double ratio = s.ratios[colour], cosine = dot(d, n);
        double refracted2 = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
        if (p.x * p.x + p.y * p.y > s.radius * s.radius || refracted2 < 0.0) return false;
        double bend = sqrt(refracted2) - ratio * cosine;
        d = {ratio * d.x + bend * n.x, ratio * d.y + bend * n.y, ratio * d.z + bend * n.z};
    }
    return true;
}

// A spot is its centre in millimetres, its RMS radius in micrometres, and the percentage of light in it.
extern "C" __global__ void __launch_bounds__(THREADS)
lens_spots(const Surface* __restrict__ surfaces, const double3* __restrict__ pupil,
           const double3* __restrict__ fields, float4* __restrict__ spots, int per_lens) {
    __shared__ double partial[THREADS / 32][4];
    int copy = blockIdx.x, field = blockIdx.y, t = threadIdx.x;

    double sums[4] = {};
    for (int colour = 0; colour < COLOURS; colour++) {
        double3 p = pupil[t];
        if (trace(surfaces + copy * per_lens, per_lens, colour, p, fields[field])) {
            sums[0] += p.x;
            sums[1] += p.y;
            sums[2] += p.x * p.x + p.y * p.y;
            sums[3] += 1.0;
        }
    }
#pragma unroll
    for (int k = 0; k < 4; k++) {
#pragma unroll
        for (int bit = 16; bit > 0; bit >>= 1) sums[k] += __shfl_xor_sync(~0u, sums[k], bit);
        if (t % 32 == 0) partial[t / 32][k] = sums[k];
    }
    __syncthreads();
    if (t == 0) {
#pragma unroll
        for (int warp = 1; warp < THREADS / 32; warp++) {
#pragma unroll
            for (int k = 0; k < 4; k++) sums[k] += partial[warp][k];
        }
        double rays = sums[3], x = sums[0] / rays, y = sums[1] / rays;
        double radius = sqrt(sums[2] / rays - (x * x + y * y));
        spots[copy * gridDim.y + field] = make_float4(x, y, 1000.0 * radius, rays * (100.0 / (THREADS * COLOURS)));
    }
}
