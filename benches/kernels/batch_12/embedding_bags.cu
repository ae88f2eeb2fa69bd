// Pools the 8-bit embeddings of each sparse feature of a recommender, with a warp for each bag.

constexpr unsigned FULL = 0xffffffff;

// 128 values, each `scale * code + bias`.
struct Row {
    uchar4 codes[32];
    float scale, bias;
};

struct Table {
    unsigned first_row, rows;
    // Nonzero to divide by the bag's size.
    unsigned is_mean;
};

struct __align__(8) Lookup {
    unsigned id;
    float weight;
};

// Bags are ordered by table and then sample, and `pooled` by sample and then table.
extern "C" __global__ void embedding_bags(const Row* __restrict__ rows, const Table* __restrict__ tables,
                                          const int* __restrict__ offsets, const Lookup* __restrict__ lookups,
                                          float4* __restrict__ pooled, int samples, int features) {
    const int lane = threadIdx.x;
    const int sample = blockIdx.x * blockDim.y + threadIdx.y;
    if (sample >= samples) return;
    const int feature = blockIdx.y;
    const Table table = tables[feature];
    const int bag = feature * samples + sample;
    const int begin = offsets[bag], end = offsets[bag + 1];

    float4 sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int first = begin; first < end; first += 32) {
        const int count = min(32, end - first);
        Lookup own = {};
        if (lane < count) own = lookups[first + lane];
        const unsigned place = table.first_row + own.id % table.rows;
#pragma unroll 4
        for (int source = 0; source < count; source++) {
            const Row& row = rows[__shfl_sync(FULL, place, source)];
            const float weight = __shfl_sync(FULL, own.weight, source);
            const uchar4 codes = row.codes[lane];
            const float scale = row.scale, bias = row.bias;
            sum.x += weight * (scale * codes.x + bias);
            sum.y += weight * (scale * codes.y + bias);
            sum.z += weight * (scale * codes.z + bias);
            sum.w += weight * (scale * codes.w + bias);
        }
    }
    if (table.is_mean && end > begin) {
        const float share = 1.0f / (end - begin);
        sum = make_float4(sum.x * share, sum.y * share, sum.z * share, sum.w * share);
    }
    pooled[(sample * features + feature) * 32 + lane] = sum;
}
