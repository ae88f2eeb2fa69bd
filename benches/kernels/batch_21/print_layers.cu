// The area and perimeter of each layer of the parts on a 3-D printer's bed, a thread to each triangle.

// Where an edge meets a plane. Both triangles that share the edge get the same point.
__device__ __forceinline__ int2 crossing(int3 below, int3 above, int z) {
    long long rise = z - below.z, height = above.z - below.z;
    return make_int2(below.x + (above.x - below.x) * rise / height, below.y + (above.y - below.y) * rise / height);
}

// Vertices are in micrometres, above the bed. A triangle is its corners, anticlockwise from outside, and its part.
// Each total is twice a layer's area, and its perimeter.
extern "C" __global__ void print_layers(const int3* __restrict__ vertices, const int4* __restrict__ triangles,
                                        unsigned long long* __restrict__ totals, int layers, int thickness, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int4 triangle = triangles[i];
    int3 corners[3] = {vertices[triangle.x], vertices[triangle.y], vertices[triangle.z]};
    unsigned long long* part = totals + 2 * triangle.w * layers;

    // A layer is cut through its middle, and a corner in that plane counts as below it.
    int lowest = min(min(corners[0].z, corners[1].z), corners[2].z);
    int highest = max(max(corners[0].z, corners[1].z), corners[2].z);
    int first = (lowest + thickness / 2 - 1) / thickness;
    int last = min((highest + thickness / 2 - 1) / thickness, layers);
    for (int layer = first; layer < last; layer++) {
        int z = layer * thickness + thickness / 2;
        int2 start = {0, 0}, end = {0, 0};
#pragma unroll
        for (int edge = 0; edge < 3; edge++) {
            int3 from = corners[edge], to = corners[(edge + 1) % 3];
            if (from.z > z && to.z <= z) start = crossing(to, from, z);
            else if (from.z <= z && to.z > z) end = crossing(from, to, z);
        }
        long long dx = end.x - start.x, dy = end.y - start.y;
        double length = sqrt((double)(dx * dx + dy * dy));
        atomicAdd(&part[2 * layer], (unsigned long long)((long long)start.x * end.y - (long long)end.x * start.y));
        atomicAdd(&part[2 * layer + 1], (unsigned long long)(length + 0.5));
    }
}
