// The gravity of all bodies on each one.

extern "C" __global__ void nbody(const float4* __restrict__ bodies, float3* __restrict__ accelerations,
                                 int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 me = bodies[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
        float squared = dx * dx + dy * dy + dz * dz + 0.01f;
        float pull = other.w / (squared * sqrtf(squared));
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    accelerations[i] = make_float3(ax, ay, az);
}
