// Places a vertex of an isosurface in each cell of a volume that it crosses, by naive surface nets.

// The corners that each edge joins. A corner's bits are its x, y and z.
__device__ constexpr int EDGES[12][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3},
                                         {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6}, {3, 7}};

// The volume has `side + 1` samples along x and y. Each row of blocks takes one layer of cells.
// A vertex is its offset in the cell, and how brightly a light from above shows it, or 0 in a cell without one.
extern "C" __global__ void surface_nets(const float* __restrict__ volume, float4* __restrict__ vertices, int side,
                                        float level) {
    int cell = blockIdx.x * blockDim.x + threadIdx.x, z = blockIdx.y;
    if (cell >= side * side) return;
    int x = cell % side, y = cell / side, pitch = side + 1;
    float values[8];
    unsigned inside = 0;
#pragma unroll
    for (int c = 0; c < 8; c++) {
        values[c] = volume[((z + (c >> 2)) * pitch + y + (c >> 1 & 1)) * pitch + x + (c & 1)] - level;
        inside |= (values[c] < 0.0f) << c;
    }

    float4 vertex = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    if (inside != 0 && inside != 255) {
        float sum[3] = {}, gradient[3] = {};
        int crossings = 0;
#pragma unroll
        for (int edge = 0; edge < 12; edge++) {
            int from = EDGES[edge][0], to = EDGES[edge][1], axis = edge / 4;
            float rise = values[to] - values[from];
            gradient[axis] += rise;
            if ((inside >> from ^ inside >> to) & 1) {
#pragma unroll
                for (int k = 0; k < 3; k++) sum[k] += k == axis ? -values[from] / rise : (float)(from >> k & 1);
                crossings++;
            }
        }
        float square = gradient[0] * gradient[0] + gradient[1] * gradient[1] + gradient[2] * gradient[2];
        float steepness = fmaxf(sqrtf(square), 1e-6f), share = 1.0f / crossings;
        vertex = make_float4(sum[0] * share, sum[1] * share, sum[2] * share, 0.6f + 0.4f * gradient[2] / steepness);
    }
    vertices[z * side * side + cell] = vertex;
}
