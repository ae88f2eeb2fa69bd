// Sparse linear algebra: the numeric phase of a matrix product. A warp gathers a row in a hash table, then sorts it.

constexpr int WARPS = 8;
// The symbolic phase sends here only rows that fill at most half of this.
constexpr int SLOTS = 256;
// The lanes that share a row of the right matrix.
constexpr int TEAM = 8;
constexpr unsigned EMPTY = 0xffffffffu, FULL = 0xffffffffu;

struct __align__(8) Entry {
    unsigned column;
    float value;
};

// Linear probing.
__device__ __forceinline__ void add(unsigned* columns, float* values, unsigned column, float value) {
    unsigned slot = column * 0x9e3779b1u >> 24;
    while (true) {
        unsigned found = atomicCAS(&columns[slot], EMPTY, column);
        if (found == EMPTY || found == column) break;
        slot = (slot + 1) & (SLOTS - 1);
    }
    atomicAdd(&values[slot], value);
}

extern "C" __global__ void __launch_bounds__(32 * WARPS)
    spgemm_hash(const int* __restrict__ left_starts, const Entry* __restrict__ left,
                const int* __restrict__ right_starts, const Entry* __restrict__ right,
                const int* __restrict__ out_starts, Entry* __restrict__ out, int rows) {
    __shared__ unsigned all_columns[WARPS][SLOTS];
    __shared__ float all_values[WARPS][SLOTS];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int row = blockIdx.x * WARPS + warp;
    if (row >= rows) return;
    unsigned* columns = all_columns[warp];
    float* values = all_values[warp];
#pragma unroll
    for (int base = 0; base < SLOTS; base += 32) {
        columns[base + lane] = EMPTY;
        values[base + lane] = 0.0f;
    }
    __syncwarp();

    int left_end = left_starts[row + 1];
    for (int i = left_starts[row] + lane / TEAM; i < left_end; i += 32 / TEAM) {
        Entry a = left[i];
        int right_end = right_starts[a.column + 1];
        for (int j = right_starts[a.column] + lane % TEAM; j < right_end; j += TEAM) {
            Entry b = right[j];
            add(columns, values, b.column, a.value * b.value);
        }
    }
    __syncwarp();

    // The entries move to the front.
    int count = 0;
#pragma unroll
    for (int base = 0; base < SLOTS; base += 32) {
        unsigned column = columns[base + lane];
        float value = values[base + lane];
        unsigned used = __ballot_sync(FULL, column != EMPTY);
        __syncwarp();
        if (column != EMPTY) {
            int to = count + __popc(used & ((1u << lane) - 1));
            columns[to] = column;
            values[to] = value;
        }
        count += __popc(used);
    }
    __syncwarp();

    // An entry's place is the number of smaller columns.
    out += out_starts[row];
    for (int i = lane; i < count; i += 32) {
        unsigned column = columns[i];
        int rank = 0;
        for (int j = 0; j < count; j++) rank += columns[j] < column;
        out[rank] = Entry{column, values[i]};
    }
}
