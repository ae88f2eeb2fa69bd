// Geodesy: the length and first bearing of routes on the WGS 84 ellipsoid, by Vincenty's iteration in doubles.

constexpr double PI = 3.14159265358979323846;
constexpr double FLATTENING = 1.0 / 298.257223563;
constexpr double EQUATORIAL_KM = 6378.137;
constexpr double POLAR_KM = EQUATORIAL_KM * (1.0 - FLATTENING);
constexpr double ECCENTRICITY2 = (EQUATORIAL_KM * EQUATORIAL_KM - POLAR_KM * POLAR_KM) / (POLAR_KM * POLAR_KM);
constexpr int MAX_ITERATIONS = 20;

// In degrees.
struct __align__(16) Place {
    double latitude, longitude;
};

// The sine and cosine of the latitude on the auxiliary sphere.
__device__ __forceinline__ void reduced_latitude(Place place, double &sin_u, double &cos_u) {
    double tan_u = (1.0 - FLATTENING) * tan(place.latitude * (PI / 180.0));
    cos_u = 1.0 / sqrt(1.0 + tan_u * tan_u);
    sin_u = tan_u * cos_u;
}

// Kilometres and bearing. The length is -1 for places so nearly opposite that the iteration does not settle.
__device__ __forceinline__ float2 inverse(Place from, Place to) {
    double sin_u1, cos_u1, sin_u2, cos_u2;
    reduced_latitude(from, sin_u1, cos_u1);
    reduced_latitude(to, sin_u2, cos_u2);
    double separation = (to.longitude - from.longitude) * (PI / 180.0);
    double lambda = separation;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        double sin_lambda, cos_lambda;
        sincos(lambda, &sin_lambda, &cos_lambda);
        double east = cos_u2 * sin_lambda;
        double north = cos_u1 * sin_u2 - sin_u1 * cos_u2 * cos_lambda;
        double sin_sigma = sqrt(east * east + north * north);
        if (sin_sigma < 1e-12) return make_float2(0.0f, 0.0f);
        double cos_sigma = sin_u1 * sin_u2 + cos_u1 * cos_u2 * cos_lambda;
        double sigma = atan2(sin_sigma, cos_sigma);
        double sin_alpha = cos_u1 * east / sin_sigma;
        double cos2_alpha = 1.0 - sin_alpha * sin_alpha;
        double cos_mid = cos2_alpha > 0.0 ? cos_sigma - 2.0 * sin_u1 * sin_u2 / cos2_alpha : 0.0;
        double cos_2mid = 2.0 * cos_mid * cos_mid - 1.0;
        double c = FLATTENING / 16.0 * cos2_alpha * (4.0 + FLATTENING * (4.0 - 3.0 * cos2_alpha));
        double arc = sigma + c * sin_sigma * (cos_mid + c * cos_sigma * cos_2mid);
        double next = separation + (1.0 - c) * FLATTENING * sin_alpha * arc;
        if (fabs(next - lambda) < 1e-12) {
            double u2 = cos2_alpha * ECCENTRICITY2;
            double a = 1.0 + u2 / 16384.0 * (4096.0 + u2 * (-768.0 + u2 * (320.0 - 175.0 * u2)));
            double b = u2 / 1024.0 * (256.0 + u2 * (-128.0 + u2 * (74.0 - 47.0 * u2)));
            double third = cos_mid * (4.0 * sin_sigma * sin_sigma - 3.0) * (4.0 * cos_mid * cos_mid - 3.0);
            double delta = b * sin_sigma * (cos_mid + b / 4.0 * (cos_sigma * cos_2mid - b / 6.0 * third));
            return make_float2((float)(POLAR_KM * a * (sigma - delta)),
                               (float)(atan2(east, north) * (180.0 / PI)));
        }
        lambda = next;
    }
    return make_float2(-1.0f, 0.0f);
}

extern "C" __global__ void geodesic_routes(const Place *__restrict__ places, const int2 *__restrict__ routes,
                                           float2 *__restrict__ legs, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int2 route = routes[i];
    legs[i] = inverse(places[route.x], places[route.y]);
}
