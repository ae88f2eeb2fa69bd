// Where a deduplicating backup may cut a stream into chunks, by FastCDC's rolling gear hash.

using u64 = unsigned long long;

// Bytes for each thread.
constexpr int SEGMENT = 512;
// The hash forgets a byte after this many more.
constexpr int WINDOW = 64;
// A chunk that is still short needs all of these bits to be zero, and a long one only some.
constexpr u64 STRICT = 0x0003590703530000ull, LOOSE = 0x0000590003530000ull;

__device__ __forceinline__ unsigned byte_of(uint4 line, int j) {
    unsigned word = j < 4 ? line.x : j < 8 ? line.y : j < 12 ? line.z : line.w;
    return word >> 8 * (j & 3) & 255;
}

// Each result is a segment's first cut of each kind, as the number of bytes before it or zero, and how many it has.
extern "C" __global__ void __launch_bounds__(256)
backup_chunks(const uint4* __restrict__ stream, const u64* __restrict__ table, ushort4* __restrict__ segments,
              int lines) {
    __shared__ u64 gear[256];
    gear[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    int segment = blockIdx.x * blockDim.x + threadIdx.x, start = segment * (SEGMENT / 16);
    if (start >= lines) return;

    u64 hash = 0;
    for (int i = max(start - WINDOW / 16, 0); i < start; i++) {
        uint4 line = stream[i];
#pragma unroll
        for (int j = 0; j < 16; j++) hash = (hash << 1) + gear[byte_of(line, j)];
    }
    int first_strict = 0, first_loose = 0, strict = 0, loose = 0, length = min(SEGMENT / 16, lines - start);
    for (int i = 0; i < length; i++) {
        uint4 line = stream[start + i];
#pragma unroll
        for (int j = 0; j < 16; j++) {
            hash = (hash << 1) + gear[byte_of(line, j)];
            if ((hash & LOOSE) == 0) {
                if (loose++ == 0) first_loose = 16 * i + j + 1;
                if ((hash & STRICT) == 0 && strict++ == 0) first_strict = 16 * i + j + 1;
            }
        }
    }
    segments[segment] = make_ushort4(first_strict, first_loose, strict, loose);
}
