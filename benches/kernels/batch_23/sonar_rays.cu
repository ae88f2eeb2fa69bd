// Traces fans of sound rays through a deep ocean channel with a warm eddy, in double precision.

constexpr double AXIS_SPEED = 1500.0, MUNK = 0.00737, HALF_FAN = 0.35, SURFACE_LOSS = 0.5;

// Lengths are in metres, and the eddy's strength in metres a second.
struct __align__(16) Ocean {
    double source_depth, floor, axis, scale, eddy_range, eddy_radius, eddy_height, eddy_strength;
};

struct Ray {
    double depth, tangent, time;
};

__device__ __forceinline__ Ray advanced(Ray ray, Ray slope, double metres) {
    return {ray.depth + metres * slope.depth, ray.tangent + metres * slope.tangent, ray.time + metres * slope.time};
}

extern "C" __global__ void __launch_bounds__(128)
sonar_rays(const Ocean *__restrict__ oceans, float4 *__restrict__ arrivals, int fan, int steps, float stride, int rays) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rays) return;
    const Ocean ocean = oceans[i / fan];
    const double per_scale = 2.0 / ocean.scale, per_radius = 1.0 / ocean.eddy_radius, per_height = 1.0 / ocean.eddy_height;

    // How a ray changes with range.
    auto slope = [&](double range, Ray ray) -> Ray {
        const double eta = (ray.depth - ocean.axis) * per_scale, decay = exp(-eta);
        const double across = (range - ocean.eddy_range) * per_radius, down = ray.depth * per_height;
        const double eddy = ocean.eddy_strength * exp(-across * across - down * down);
        const double slowness = 1.0 / (AXIS_SPEED * (1.0 + MUNK * (eta + decay - 1.0)) + eddy);
        const double by_depth = AXIS_SPEED * MUNK * (1.0 - decay) * per_scale - 2.0 * eddy * down * per_height;
        const double by_range = -2.0 * eddy * across * per_radius;
        const double stretch = 1.0 + ray.tangent * ray.tangent;
        return {ray.tangent, stretch * slowness * (ray.tangent * by_range - by_depth), sqrt(stretch) * slowness};
    };

    const double h = stride, half = 0.5 * h, third = h / 3.0, sixth = h / 6.0;
    Ray ray = {ocean.source_depth, tan(HALF_FAN * ((double)(2 * (i % fan) + 1) / fan - 1.0)), 0.0};
    double loss = 0.0;
    for (int step = 0; step < steps; step++) {
        const double range = step * h;
        const Ray a = slope(range, ray);
        const Ray b = slope(range + half, advanced(ray, a, half));
        const Ray c = slope(range + half, advanced(ray, b, half));
        const Ray d = slope(range + h, advanced(ray, c, h));
        ray = advanced(advanced(advanced(advanced(ray, a, sixth), b, third), c, third), d, sixth);
        if (ray.depth < 0.0) {
            loss += SURFACE_LOSS;
            ray.depth = -ray.depth;
            ray.tangent = -ray.tangent;
        } else if (ray.depth > ocean.floor) {
            loss += 1.0 + 12.0 * fabs(ray.tangent);
            ray.depth = 2.0 * ocean.floor - ray.depth;
            ray.tangent = -ray.tangent;
        }
    }
    arrivals[i] = make_float4((float)(1e-3 * ray.depth), atanf((float)ray.tangent), (float)ray.time, (float)loss);
}
