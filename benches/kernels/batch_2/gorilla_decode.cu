// Decompresses Gorilla's XOR coding of 32-bit time series, one thread to a series.

struct BitReader {
    const unsigned *__restrict__ words;
    int next;
    unsigned long long buffer;
    int available;

    __device__ __forceinline__ unsigned take(int count) {
        if (available < count) {
            buffer |= (unsigned long long)words[next++] << (32 - available);
            available += 32;
        }
        unsigned bits = buffer >> (64 - count);
        buffer <<= count;
        available -= count;
        return bits;
    }
};

extern "C" __global__ void gorilla_decode(const unsigned *__restrict__ stream,
                                          const unsigned *__restrict__ starts, int count,
                                          unsigned *__restrict__ out, int points) {
    int series = blockIdx.x * blockDim.x + threadIdx.x;
    if (series >= count) return;
    BitReader reader{stream, (int)starts[series], 0, 0};
    unsigned value = reader.take(32);
    out[series] = value;
    int bits = 32, shift = 0;
    for (int point = 1; point < points; point++) {
        if (reader.take(1)) {
            if (reader.take(1)) {
                unsigned header = reader.take(10);
                bits = (header & 31) + 1;
                shift = 32 - (header >> 5) - bits;
            }
            value ^= reader.take(bits) << shift;
        }
        out[point * count + series] = value;
    }
}
