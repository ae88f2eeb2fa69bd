// A ship's displacement and centre of buoyancy, a block to each combination of heel, trim and draught.

constexpr int THREADS = 128;

struct Attitude {
    float heel, trim, draught;
};

// Adds the tetrahedron between a triangle and the origin: six times its volume, and 24 times its moments.
__device__ __forceinline__ void add_face(float (&sums)[4], float3 a, float3 b, float3 c) {
    float volume = a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
    sums[0] += volume;
    sums[1] += volume * (a.x + b.x + c.x);
    sums[2] += volume * (a.y + b.y + c.y);
    sums[3] += volume * (a.z + b.z + c.z);
}

// Where an edge from under the water meets the surface.
__device__ __forceinline__ float3 waterline(float3 wet, float3 dry) {
    float s = wet.z / (wet.z - dry.z);
    return make_float3(wet.x + (dry.x - wet.x) * s, wet.y + (dry.y - wet.y) * s, wet.z + (dry.z - wet.z) * s);
}

// Gives the volume in thousands of cubic metres, and its centre.
extern "C" __global__ void __launch_bounds__(THREADS)
hull_stability(const float3* __restrict__ vertices, const int3* __restrict__ faces,
               const Attitude* __restrict__ attitudes, float4* __restrict__ results, int face_count) {
    __shared__ float partial[THREADS / 32][4];
    int t = threadIdx.x;
    const Attitude attitude = attitudes[blockIdx.x];
    float sin_heel, cos_heel, sin_trim, cos_trim;
    sincosf(attitude.heel, &sin_heel, &cos_heel);
    sincosf(attitude.trim, &sin_trim, &cos_trim);
    // The origin lies in the surface, so the waterplane that closes the volume adds nothing.
    auto place = [&](int vertex) {
        float3 v = vertices[vertex];
        v.z -= attitude.draught;
        float y = cos_heel * v.y - sin_heel * v.z, z = sin_heel * v.y + cos_heel * v.z;
        return make_float3(cos_trim * v.x + sin_trim * z, y, cos_trim * z - sin_trim * v.x);
    };

    float sums[4] = {};
    for (int f = t; f < face_count; f += THREADS) {
        int3 face = faces[f];
        float3 a = place(face.x), b = place(face.y), c = place(face.z);
        bool wet_a = a.z < 0.0f, wet_b = b.z < 0.0f, wet_c = c.z < 0.0f;
        if (!(wet_a || wet_b || wet_c)) continue;
        if (wet_a && wet_b && wet_c) {
            add_face(sums, a, b, c);
            continue;
        }
        // Turn the face so that its first corner is wet and its last is dry.
        float3 first = a;
        if (!wet_a && wet_b) a = b, b = c, c = first;
        else if (!wet_b && wet_c) a = c, c = b, b = first;
        float3 closing = waterline(a, c);
        if (b.z < 0.0f) {
            add_face(sums, a, b, closing);
            add_face(sums, b, waterline(b, c), closing);
        } else {
            add_face(sums, a, waterline(a, b), closing);
        }
    }

#pragma unroll
    for (int k = 0; k < 4; k++) {
#pragma unroll
        for (int bit = 16; bit > 0; bit /= 2) sums[k] += __shfl_xor_sync(0xffffffffu, sums[k], bit);
        if (t % 32 == 0) partial[t / 32][k] = sums[k];
    }
    __syncthreads();
    if (t == 0) {
#pragma unroll
        for (int warp = 1; warp < THREADS / 32; warp++)
#pragma unroll
            for (int k = 0; k < 4; k++) sums[k] += partial[warp][k];
        float scale = 0.25f / sums[0];
        results[blockIdx.x] = make_float4(sums[0] / 6000.0f, sums[1] * scale, sums[2] * scale, sums[3] * scale);
    }
}
