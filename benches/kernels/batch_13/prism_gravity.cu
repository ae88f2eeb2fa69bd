// The vertical gravity of buried rectangular prisms, and its gradient, at each station of a survey.

constexpr double G = 6.6743e-11;
constexpr double MILLIGAL = 1e5;
constexpr double EOTVOS = 1e9;

// Bounds in metres, with z downwards, and a density contrast.
struct Prism {
    double x[2], y[2], z[2];
    double density;
};

struct Field {
    double z, zx, zy, zz;
};

// Adds Nagy's closed form at one corner.
__device__ __forceinline__ void add_corner(Field& field, double x, double y, double z, double weight) {
    double r = sqrt(x * x + y * y + z * z);
    double log_x = log(x + r), log_y = log(y + r);
    double angle = atan(x * y / (z * r));
    field.z += weight * (z * angle - x * log_y - y * log_x);
    field.zx += weight * log_y;
    field.zy += weight * log_x;
    field.zz -= weight * angle;
}

extern "C" __global__ void prism_gravity(const double3* __restrict__ stations, const Prism* __restrict__ prisms,
                                         float4* __restrict__ anomalies, int station_count, int prism_count) {
    int station = blockIdx.x * blockDim.x + threadIdx.x;
    if (station >= station_count) return;
    double3 at = stations[station];
    Field field = {};
    for (int p = 0; p < prism_count; p++) {
        Prism prism = prisms[p];
#pragma unroll
        for (int i = 0; i < 2; i++) {
#pragma unroll
            for (int j = 0; j < 2; j++) {
#pragma unroll
                for (int k = 0; k < 2; k++) {
                    double weight = (i + j + k) & 1 ? prism.density : -prism.density;
                    add_corner(field, prism.x[i] - at.x, prism.y[j] - at.y, prism.z[k] - at.z, weight);
                }
            }
        }
    }
    anomalies[station] = make_float4(G * (field.z * MILLIGAL), G * (field.zx * EOTVOS), G * (field.zy * EOTVOS),
                                     G * (field.zz * EOTVOS));
}
