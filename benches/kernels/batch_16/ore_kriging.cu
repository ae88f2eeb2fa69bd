// Ordinary kriging of the grade of each block of a mine, from the drill samples that a search has chosen.

constexpr int NEIGHBOURS = 10;

struct __align__(16) Sample {
    float3 position;
    float grade;
};

// A nugget and two nested structures. Coordinates are already scaled for anisotropy.
struct Variogram {
    float nugget, spherical_sill, spherical_inverse_range, exponential_sill, exponential_decay;

    __device__ float covariance(float3 a, float3 b) const {
        float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z, distance = sqrtf(dx * dx + dy * dy + dz * dz);
        float reach = fminf(distance * spherical_inverse_range, 1.0f);
        return spherical_sill * (1.0f - reach * (1.5f - 0.5f * reach * reach)) +
               exponential_sill * expf(-distance * exponential_decay);
    }
};

struct __align__(16) Target {
    float3 centre;
    // The kind of rock, which has its own variogram.
    int domain;
};

__device__ __forceinline__ float dot(const float* a, const float* b, int n = NEIGHBOURS) {
    float sum = 0.0f;
#pragma unroll
    for (int k = 0; k < n; k++) sum += a[k] * b[k];
    return sum;
}

// `chosen` has a row for each rank of neighbour. Each result is an estimate and its variance.
extern "C" __global__ void __launch_bounds__(128)
ore_kriging(const Sample* __restrict__ samples, const Variogram* __restrict__ variograms,
            const Target* __restrict__ targets, const int* __restrict__ chosen, float2* __restrict__ estimates,
            int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Target target = targets[index];
    const Variogram model = variograms[target.domain];
    float sill = model.nugget + model.spherical_sill + model.exponential_sill;
    Sample near[NEIGHBOURS];
#pragma unroll
    for (int rank = 0; rank < NEIGHBOURS; rank++) near[rank] = samples[chosen[rank * count + index]];

    // Cholesky's factor, a row at a time and with its diagonal inverted, and three forward substitutions.
    float factor[NEIGHBOURS][NEIGHBOURS], links[NEIGHBOURS], ones[NEIGHBOURS], grades[NEIGHBOURS];
#pragma unroll
    for (int i = 0; i < NEIGHBOURS; i++) {
        float* row = factor[i];
#pragma unroll
        for (int j = 0; j < i; j++)
            row[j] = (model.covariance(near[i].position, near[j].position) - dot(row, factor[j], j)) * factor[j][j];
        row[i] = rsqrtf(sill - dot(row, row, i));
        links[i] = (model.covariance(near[i].position, target.centre) - dot(row, links, i)) * row[i];
        ones[i] = (1.0f - dot(row, ones, i)) * row[i];
        grades[i] = (near[i].grade - dot(row, grades, i)) * row[i];
    }

    // The multiplier makes the weights add up to one.
    float shortfall = 1.0f - dot(ones, links), multiplier = shortfall / dot(ones, ones);
    estimates[index] = make_float2(dot(links, grades) + multiplier * dot(ones, grades),
                                   sill - dot(links, links) + multiplier * shortfall);
}
