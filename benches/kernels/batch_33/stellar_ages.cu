// Bayesian ages, metallicities and distances of stars from their photometry, over a grid of isochrone points. A thread
// takes a star, and its block stages the grid through shared memory.

constexpr int BANDS = 5;
constexpr int TILE = 128;

struct __align__(16) Model {
    float magnitudes[BANDS], metallicity, age, log_prior;
};

// The error is not positive if nothing was measured.
struct __align__(8) Measurement {
    float value, error;
    __device__ float weight() const { return error > 0.0f ? 1.0f / (error * error) : 0.0f; }
};

struct Star {
    Measurement magnitudes[BANDS], metallicity, modulus;
};

__device__ __forceinline__ float square(float x) { return x * x; }

// An estimate is the age, the metallicity, the distance modulus and the log of the evidence.
extern "C" __global__ void __launch_bounds__(TILE)
    stellar_ages(const Star* __restrict__ stars, int count, const Model* __restrict__ models, int model_count,
                 float4* __restrict__ estimates) {
    __shared__ Model tile[TILE];
    const int t = threadIdx.x, i = blockIdx.x * TILE + t;
    // Spare threads repeat the last star, as they must help with the staging.
    const Star star = stars[min(i, count - 1)];
    float weights[BANDS], apparent[BANDS], precision = 0.0f;
#pragma unroll
    for (int b = 0; b < BANDS; b++) {
        weights[b] = star.magnitudes[b].weight();
        apparent[b] = star.magnitudes[b].value - star.modulus.value;
        precision += weights[b];
    }
    const float metal_weight = star.metallicity.weight(), modulus_weight = star.modulus.weight();
    const float variance = 1.0f / (precision + modulus_weight);

    float peak = -INFINITY, total = 0.0f, ages = 0.0f, metals = 0.0f, shifts = 0.0f;
    for (int first = 0; first < model_count; first += TILE) {
        const int length = min(TILE, model_count - first);
        if (t < length) tile[t] = models[first + t];
        __syncthreads();
#pragma unroll 4
        for (int m = 0; m < length; m++) {
            const Model model = tile[m];
            // `shift` is the change of distance modulus that fits best.
            float residuals[BANDS], shift = 0.0f, photometry = 0.0f;
#pragma unroll
            for (int b = 0; b < BANDS; b++) {
                residuals[b] = apparent[b] - model.magnitudes[b];
                shift += weights[b] * residuals[b];
            }
            shift *= variance;
#pragma unroll
            for (int b = 0; b < BANDS; b++) photometry += weights[b] * square(residuals[b] - shift);
            const float misfit = photometry + modulus_weight * square(shift) +
                                 metal_weight * square(star.metallicity.value - model.metallicity);
            const float log_weight = model.log_prior - 0.5f * misfit;
            if (log_weight > peak) {
                const float scale = expf(peak - log_weight);
                total *= scale;
                ages *= scale;
                metals *= scale;
                shifts *= scale;
                peak = log_weight;
            }
            const float weight = expf(log_weight - peak);
            total += weight;
            ages += weight * model.age;
            metals += weight * model.metallicity;
            shifts += weight * shift;
        }
        __syncthreads();
    }

    if (i < count)
        estimates[i] = make_float4(ages / total, metals / total, star.modulus.value + shifts / total, peak + logf(total));
}
