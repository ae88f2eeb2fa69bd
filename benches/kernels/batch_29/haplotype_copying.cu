// The forward pass of the Li and Stephens model, which imputes a thinly sequenced haplotype as a mosaic of those in a
// reference panel. A block has a target, and a thread sixteen of the panel's haplotypes.

constexpr int THREADS = 128;
constexpr int WARPS = THREADS / 32;
constexpr int PER_THREAD = 16;
constexpr float HAPLOTYPES = THREADS * PER_THREAD;

// Successive calls must use different `partial`s.
__device__ __forceinline__ float2 block_sum(float2 value, float2* partial) {
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        value.x += __shfl_xor_sync(0xffffffffu, value.x, distance);
        value.y += __shfl_xor_sync(0xffffffffu, value.y, distance);
    }
    if ((threadIdx.x & 31) == 0) partial[threadIdx.x >> 5] = value;
    __syncthreads();
    float2 sum = partial[0];
#pragma unroll
    for (int warp = 1; warp < WARPS; warp++) {
        sum.x += partial[warp].x;
        sum.y += partial[warp].y;
    }
    return sum;
}

// `panel` has a bit for each haplotype at each site, and `switches` the chance of a recombination before the site. A
// dosage is the chance of the alternate allele, given the reads so far. In a float2, x is for the reference allele.
extern "C" __global__ void __launch_bounds__(THREADS)
    haplotype_copying(const unsigned short* __restrict__ panel, int sites, const float* __restrict__ switches,
                      const float2* __restrict__ likelihoods, float* __restrict__ dosages, float error) {
    __shared__ float2 partial[2][WARPS];
    const int t = threadIdx.x;
    likelihoods += blockIdx.x * sites;
    dosages += blockIdx.x * sites;
    float forward[PER_THREAD];
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) forward[k] = 1.0f / HAPLOTYPES;
    float total = 1.0f;

    for (int site = 0; site < sites; site++) {
        const unsigned alleles = panel[site * THREADS + t];
        const float2 likelihood = likelihoods[site];
        const float shift = error * (likelihood.y - likelihood.x);
        const float2 emission = make_float2(likelihood.x + shift, likelihood.y - shift);
        const float stay = (1.0f - switches[site]) / total, arrive = switches[site] / HAPLOTYPES;
        float2 mass = make_float2(0.0f, 0.0f);
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            const bool alternate = alleles >> k & 1;
            forward[k] = (forward[k] * stay + arrive) * (alternate ? emission.y : emission.x);
            if (alternate) mass.y += forward[k];
            else mass.x += forward[k];
        }
        mass = block_sum(mass, partial[site & 1]);
        total = mass.x + mass.y;
        if (t == 0) dosages[site] = mass.y / total;
    }
}
