// Decodes dictionary pages of a Parquet column, whose indices are in repeated and bit-packed runs. A warp takes a page.

struct __align__(16) Page {
    int start, bytes, first_row, rows;
};

// A number of one to four bytes.
__device__ __forceinline__ unsigned little_endian(const unsigned char *__restrict__ bytes, int count) {
    unsigned value = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (i < count) value |= (unsigned)bytes[i] << 8 * i;
    return value;
}

__device__ __forceinline__ bool varint(const unsigned char *__restrict__ data, int &at, int end, unsigned &value) {
    value = 0;
    for (int shift = 0; shift < 32 && at < end; shift += 7) {
        const unsigned byte = data[at++];
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80)) return true;
    }
    return false;
}

extern "C" __global__ void __launch_bounds__(128)
parquet_runs(const Page *__restrict__ pages, const unsigned char *__restrict__ data,
             const unsigned *__restrict__ dictionary, unsigned *__restrict__ column, int page_count) {
    const int lane = threadIdx.x & 31, p = (blockIdx.x * blockDim.x + threadIdx.x) >> 5;
    if (p >= page_count) return;
    const Page page = pages[p];
    if (page.bytes == 0) return;
    const int end = page.start + page.bytes, last_row = page.first_row + page.rows, width = data[page.start];
    const unsigned mask = (1u << width) - 1;
    int at = page.start + 1, row = page.first_row;
    unsigned header;
    while (varint(data, at, end, header)) {
        const bool packed = header & 1;
        const int size = header >> 1, bytes = packed ? size * width : (width + 7) >> 3;
        if (bytes > end - at) break;
        // The last packed run may end in padding.
        const int count = min(packed ? 8 * size : size, last_row - row);
        if (packed) {
            for (int n = lane; n < count; n += 32) {
                const int first = n * width, shift = first & 7;
                const unsigned window = little_endian(data + at + (first >> 3), (shift + width + 7) >> 3);
                column[row + n] = dictionary[window >> shift & mask];
            }
        } else {
            const unsigned value = dictionary[little_endian(data + at, bytes)];
            for (int n = lane; n < count; n += 32) column[row + n] = value;
        }
        at += bytes;
        row += count;
    }
}
