// The forces on tyres in combined slip by Pacejka's magic formula, a thread to each sample of telemetry.

// Slip is measured against at least this speed, so that it stays finite at rest.
constexpr float CRAWL = 1.0f;

struct Curve {
    float stiffness, shape, friction, curvature;
    float coupling;  // How quickly slip in the other direction takes grip away.
};

struct Tyre {
    Curve along, across;
    float radius, rated_load, load_sensitivity, camber_thrust, trail, best_celsius;
};

enum Surface : unsigned short { DRY, WET, GRAVEL, SNOW };

struct __align__(16) Sample {
    float forward, sideways, spin, camber, load, celsius, pressure;
    unsigned short tyre;
    Surface surface;
};

__device__ __forceinline__ float grip(const Curve& curve, float slip, float other_slip) {
    float x = curve.stiffness * slip, loss = curve.coupling * other_slip;
    float pure = curve.friction * sinf(curve.shape * atanf(x - curve.curvature * (x - atanf(x))));
    return pure / sqrtf(1.0f + loss * loss);
}

__device__ __forceinline__ float friction(Surface surface, float speed) {
    switch (surface) {
    case DRY: return 1.0f;
    case WET: return fmaxf(0.8f - 0.005f * speed, 0.3f);
    case GRAVEL: return 0.6f;
    default: return 0.25f;
    }
}

// Gives the traction, the cornering force, the aligning moment and the rolling resistance.
extern "C" __global__ void tyre_forces(const Tyre* __restrict__ tyres, const Sample* __restrict__ samples,
                                       float4* __restrict__ forces, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Sample sample = samples[i];
    const Tyre& tyre = tyres[sample.tyre];

    float speed = fmaxf(fabsf(sample.forward), CRAWL);
    float ratio = (sample.spin * tyre.radius - sample.forward) / speed;
    float angle = atanf(sample.sideways / speed) + tyre.camber_thrust * sample.camber;
    float overload = sample.load / tyre.rated_load - 1.0f;
    float chill = (sample.celsius - tyre.best_celsius) / 40.0f;
    float warmth = 0.7f + 0.3f * expf(-chill * chill);
    float limit = sample.load * (1.0f - tyre.load_sensitivity * overload) * warmth * friction(sample.surface, speed);

    float cornering = -limit * grip(tyre.across, angle, ratio);
    forces[i] = make_float4(limit * grip(tyre.along, ratio, angle), cornering,
                            -cornering * tyre.trail * cosf(1.2f * atanf(9.0f * angle)),
                            sample.load * (0.005f + (0.01f + 1.2e-5f * speed * speed) / sample.pressure));
}
