// The gravity on each star of a cluster, by a stackless walk of a Barnes-Hut octree with quadrupole moments.

// A cell of the tree. Cells are in depth-first order, so its first child follows it.
struct __align__(16) Cell {
    float4 centre;
    // The square of the distance within which it must be opened.
    float opening;
    // The next cell that is not inside it.
    int next;
    // The bodies of a leaf. Any other cell has none.
    int first, count;
};

// A cell's traceless quadrupole moment, by rows.
struct __align__(16) Quadrupole {
    float3 rows[3];
};

__device__ __forceinline__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// The sum is fused by hand, so that every compiler opens the same cells.
__device__ __forceinline__ float separation(float4 own, float4 other, float softening, float3 &offset) {
    offset = make_float3(other.x - own.x, other.y - own.y, other.z - own.z);
    return fmaf(offset.z, offset.z, fmaf(offset.y, offset.y, fmaf(offset.x, offset.x, softening)));
}

// A body is a position and a mass, and a field an acceleration and a potential.
extern "C" __global__ void __launch_bounds__(128)
barnes_hut(const float4 *__restrict__ bodies, const Cell *__restrict__ cells, const Quadrupole *__restrict__ moments,
           float4 *__restrict__ fields, float softening, int count, int cell_count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float4 own = bodies[i], field = {};

    for (int at = 0; at < cell_count;) {
        Cell cell = cells[at];
        float3 offset;
        float square = separation(own, cell.centre, softening, offset);
        if (square > cell.opening) {
            Quadrupole moment = moments[at];
            float inverse = rsqrtf(square), second = inverse * inverse, fifth = second * second * inverse;
            float3 turned =
                make_float3(dot(moment.rows[0], offset), dot(moment.rows[1], offset), dot(moment.rows[2], offset));
            float shape = dot(turned, offset) * fifth;
            float pull = (cell.centre.w * inverse + 2.5f * shape) * second;
            field.x += pull * offset.x - fifth * turned.x;
            field.y += pull * offset.y - fifth * turned.y;
            field.z += pull * offset.z - fifth * turned.z;
            field.w -= cell.centre.w * inverse + 0.5f * shape;
            at = cell.next;
        } else {
            for (int j = cell.first; j < cell.first + cell.count; j++) {
                float4 body = bodies[j];
                float inverse = rsqrtf(separation(own, body, softening, offset));
                float pull = body.w * inverse * (inverse * inverse);
                field.x += pull * offset.x;
                field.y += pull * offset.y;
                field.z += pull * offset.z;
                field.w -= body.w * inverse;
            }
            at++;
        }
    }
    // The walk met the star itself too.
    field.w += own.w * rsqrtf(softening);
    fields[i] = field;
}
