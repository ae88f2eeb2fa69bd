// The Voronoi cell of each site of a mesh generator, for a step of Lloyd's relaxation. A thread cuts a box down by the
// bisectors with its site's neighbours, nearest first, until none can reach the cell.

constexpr int NEIGHBOURS = 20;
constexpr int MAX_CORNERS = 4 + NEIGHBOURS;

__device__ __forceinline__ float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }

// Keeps the part of a polygon that is nearer to the origin than to `other`, and returns its number of corners.
__device__ __forceinline__ int cut(const float2* corners, int length, float2 other, float2* kept) {
    const float limit = 0.5f * dot(other, other);
    int count = 0;
    float2 from = corners[length - 1];
    for (int c = 0; c < length; c++) {
        const float2 to = corners[c];
        const float before = dot(from, other) - limit, after = dot(to, other) - limit;
        if ((before > 0.0f) != (after > 0.0f)) {
            const float part = before / (before - after);
            kept[count++] = make_float2(from.x + part * (to.x - from.x), from.y + part * (to.y - from.y));
        }
        if (after <= 0.0f) kept[count++] = to;
        from = to;
    }
    return count;
}

// The domain is a square from the origin to `side`, and no cell extends more than `reach` along an axis. A cell is its
// centroid from the site, its area and its perimeter.
extern "C" __global__ void voronoi_cells(const float2* __restrict__ sites, int count, const int* __restrict__ neighbours,
                                         float4* __restrict__ cells, float side, float reach) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const float2 site = sites[i];
    const float left = -fminf(site.x, reach), right = fminf(side - site.x, reach);
    const float bottom = -fminf(site.y, reach), top = fminf(side - site.y, reach);
    float2 corners[2][MAX_CORNERS];
    corners[0][0] = make_float2(left, bottom);
    corners[0][1] = make_float2(right, bottom);
    corners[0][2] = make_float2(right, top);
    corners[0][3] = make_float2(left, top);
    int length = 4, live = 0;

    for (int n = 0; n < NEIGHBOURS; n++) {
        float2 other = sites[neighbours[i * NEIGHBOURS + n]];
        other = make_float2(other.x - site.x, other.y - site.y);
        float farthest = 0.0f;
        for (int c = 0; c < length; c++) farthest = fmaxf(farthest, dot(corners[live][c], corners[live][c]));
        if (dot(other, other) > 4.0f * farthest) break;
        length = cut(corners[live], length, other, corners[live ^ 1]);
        live ^= 1;
    }

    float moment_x = 0.0f, moment_y = 0.0f, twice_area = 0.0f, perimeter = 0.0f;
    float2 from = corners[live][length - 1];
    for (int c = 0; c < length; c++) {
        const float2 to = corners[live][c];
        const float cross = from.x * to.y - from.y * to.x;
        twice_area += cross;
        moment_x += cross * (from.x + to.x);
        moment_y += cross * (from.y + to.y);
        perimeter += hypotf(to.x - from.x, to.y - from.y);
        from = to;
    }
    cells[i] = make_float4(moment_x / (3.0f * twice_area), moment_y / (3.0f * twice_area), 0.5f * twice_area, perimeter);
}
