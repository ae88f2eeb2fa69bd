// Latency histograms from tracing spans in Protocol Buffers' wire format. A thread decodes whole messages, and a block
// counts them in shared memory.

typedef unsigned long long u64;

constexpr int THREADS = 256, SERVICES = 32, BUCKETS = 32;
// A service's row has its buckets, and then its failures. The last counter of all is of malformed messages.
constexpr int ROW = BUCKETS + 1, MALFORMED = SERVICES * ROW;
constexpr u64 STATUS_ERROR = 2;

enum Wire { VARINT = 0, FIXED64 = 1, BYTES = 2, FIXED32 = 5 };

struct Reader {
    const unsigned char* __restrict__ data;
    int at, end;

    __device__ __forceinline__ bool varint(u64& value) {
        value = 0;
        for (int shift = 0; shift < 64 && at < end; shift += 7) {
            const unsigned byte = data[at++];
            value |= (u64)(byte & 0x7f) << shift;
            if (byte < 0x80) return true;
        }
        return false;
    }

    // The value of a field of bytes is their number; they end where the reader then is.
    __device__ __forceinline__ bool field(unsigned& tag, u64& value) {
        if (!varint(value)) return false;
        tag = (unsigned)value;
        switch (tag & 7) {
        case VARINT:
            return varint(value);
        case FIXED64:
            if (end - at < 8) return false;
            value = 0;
#pragma unroll
            for (int k = 0; k < 8; k++) value |= (u64)data[at + k] << (8 * k);
            at += 8;
            return true;
        case BYTES:
            if (!varint(value) || value > (u64)(end - at)) return false;
            at += (int)value;
            return true;
        case FIXED32:
            at += 4;
            return at <= end;
        default:
            return false;
        }
    }
};

struct Span {
    u64 service = 0, start = 0, end = 0;
    bool failed = false;
};

__device__ __forceinline__ bool decode(Reader reader, Span& span) {
    while (reader.at < reader.end) {
        unsigned tag;
        u64 value;
        if (!reader.field(tag, value)) return false;
        if (tag == (3 << 3 | VARINT)) {
            span.service = value;
        } else if (tag == (7 << 3 | FIXED64)) {
            span.start = value;
        } else if (tag == (8 << 3 | FIXED64)) {
            span.end = value;
        } else if (tag == (15 << 3 | BYTES)) {
            Reader status = {reader.data, reader.at - (int)value, reader.at};
            while (status.at < status.end) {
                if (!status.field(tag, value)) return false;
                if (tag == (3 << 3 | VARINT)) span.failed = value == STATUS_ERROR;
            }
        }
    }
    return span.service < SERVICES && span.start <= span.end;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    protobuf_spans(const unsigned char* __restrict__ data, const int* __restrict__ starts, int messages,
                   unsigned* __restrict__ totals) {
    __shared__ unsigned counts[MALFORMED + 1];
    const int t = threadIdx.x;
    for (int c = t; c <= MALFORMED; c += THREADS) counts[c] = 0;
    __syncthreads();

    for (int i = blockIdx.x * THREADS + t; i < messages; i += gridDim.x * THREADS) {
        Span span;
        if (decode({data, starts[i], starts[i + 1]}, span)) {
            // A bucket for each power of two, in units of 1,024 ns.
            const int bucket = min(64 - __clzll((span.end - span.start) >> 10), BUCKETS - 1);
            const int row = (int)span.service * ROW;
            atomicAdd(&counts[row + bucket], 1);
            if (span.failed) atomicAdd(&counts[row + BUCKETS], 1);
        } else {
            atomicAdd(&counts[MALFORMED], 1);
        }
    }
    __syncthreads();

    for (int c = t; c <= MALFORMED; c += THREADS) {
        if (counts[c] > 0) atomicAdd(&totals[c], counts[c]);
    }
}
