// Optimal transport between pairs of weighted point clouds by Sinkhorn's scaling, a block to each pair.

constexpr int POINTS = 64;

// A point is its position and its mass.
struct Problem {
    float4 sources[POINTS], targets[POINTS];
};

// Gives where the plan sends each source, on average.
extern "C" __global__ void __launch_bounds__(POINTS)
transport_plans(const Problem* __restrict__ problems, float3* __restrict__ images, float blur, int rounds) {
    __shared__ float gibbs[POINTS][POINTS + 1];
    __shared__ float source_scales[POINTS], target_scales[POINTS];
    int t = threadIdx.x;
    const Problem& problem = problems[blockIdx.x];
    const float4 source = problem.sources[t];
    const float demand = problem.targets[t].w;

    float sharpness = -1.0f / blur;
#pragma unroll 8
    for (int j = 0; j < POINTS; j++) {
        float4 target = problem.targets[j];
        float dx = source.x - target.x, dy = source.y - target.y, dz = source.z - target.z;
        gibbs[t][j] = expf(sharpness * (dx * dx + dy * dy + dz * dz));
    }
    target_scales[t] = 1.0f;
    __syncthreads();

    float scale = 1.0f;
    for (int round = 0; round < rounds; round++) {
        float sent = 0.0f;
#pragma unroll
        for (int j = 0; j < POINTS; j++) sent += gibbs[t][j] * target_scales[j];
        scale = source.w / sent;
        source_scales[t] = scale;
        __syncthreads();
        float received = 0.0f;
#pragma unroll
        for (int i = 0; i < POINTS; i++) received += gibbs[i][t] * source_scales[i];
        target_scales[t] = demand / received;
        __syncthreads();
    }

    float x = 0.0f, y = 0.0f, z = 0.0f;
#pragma unroll 8
    for (int j = 0; j < POINTS; j++) {
        float4 target = problem.targets[j];
        float flow = gibbs[t][j] * target_scales[j];
        x += flow * target.x;
        y += flow * target.y;
        z += flow * target.z;
    }
    float share = scale / source.w;
    images[blockIdx.x * POINTS + t] = make_float3(share * x, share * y, share * z);
}
