// Tracks a bunch of protons round a synchrotron of thin magnets, a thread to each particle.

enum Kind : int { DRIFT, BEND, QUADRUPOLE, SEXTUPOLE, CAVITY, COLLIMATOR };

struct Element {
    Kind kind;
    union {
        struct { double length; } drift;
        struct { double angle, curvature; } bend;
        struct { double strength; } magnet;
        struct { double voltage, wavenumber; } cavity;
        struct { double half_width, half_height; } collimator;
    };
};

struct Particle {
    double x, px, y, py;
    // How far it is ahead of the reference particle.
    double z;
    // Its relative excess of momentum.
    double delta;
};

// False if the particle is lost.
__device__ __forceinline__ bool pass(Particle& p, const Element& element) {
    switch (element.kind) {
        case DRIFT: {
            double momentum = 1.0 + p.delta;
            double reach = element.drift.length / sqrt(momentum * momentum - p.px * p.px - p.py * p.py);
            p.x += reach * p.px;
            p.y += reach * p.py;
            p.z += element.drift.length - reach * momentum;
            break;
        }
        case BEND:
            p.px += element.bend.angle * (p.delta - element.bend.curvature * p.x);
            p.z -= element.bend.angle * p.x;
            break;
        case QUADRUPOLE:
            p.px -= element.magnet.strength * p.x;
            p.py += element.magnet.strength * p.y;
            break;
        case SEXTUPOLE:
            p.px -= 0.5 * element.magnet.strength * (p.x * p.x - p.y * p.y);
            p.py += element.magnet.strength * p.x * p.y;
            break;
        case CAVITY:
            p.delta += element.cavity.voltage * sin(element.cavity.wavenumber * p.z);
            break;
        case COLLIMATOR:
            if (fabs(p.x) > element.collimator.half_width || fabs(p.y) > element.collimator.half_height) return false;
            break;
    }
    return true;
}

// Gives each particle's last coordinates in thousandths, and the turns that it completed.
extern "C" __global__ void beam_tracking(const Element* __restrict__ ring, const Particle* __restrict__ bunch,
                                         float* __restrict__ fates, int turns, int elements, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    Particle p = bunch[i];
    int survived = 0;
    for (; survived < turns; survived++)
        for (int k = 0; k < elements; k++)
            if (!pass(p, ring[k])) goto lost;
lost:
    float* fate = fates + 7 * i;
    fate[0] = 1e3 * p.x;
    fate[1] = 1e3 * p.px;
    fate[2] = 1e3 * p.y;
    fate[3] = 1e3 * p.py;
    fate[4] = 1e3 * p.z;
    fate[5] = 1e3 * p.delta;
    fate[6] = survived;
}
