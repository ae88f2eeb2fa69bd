// Converts documents from UTF-8 to UTF-16, with a warp for each document.

// The bytes that a lane takes at a time.
constexpr int RUN = 4;
constexpr int NONE = -1;
constexpr int REPLACEMENT = 0xfffd;
constexpr unsigned FULL = 0xffffffff;

struct Document {
    int start, length, destination;
};

// The character that starts at `i`, if one does. A malformed one becomes U+FFFD.
__device__ __forceinline__ int decode(const unsigned char* __restrict__ text, int i, int length) {
    if (i >= length) return NONE;
    const int lead = text[i];
    if (lead < 0x80) return lead;
    if (lead < 0xc0) return NONE;
    if (lead >= 0xf8) return REPLACEMENT;
    const int more = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    const int least = lead < 0xe0 ? 0x80 : lead < 0xf0 ? 0x800 : 0x10000;
    if (i + more >= length) return REPLACEMENT;
    int code = lead & (0x3f >> more);
    for (int k = 1; k <= more; k++) {
        const int byte = text[i + k];
        if ((byte & 0xc0) != 0x80) return REPLACEMENT;
        code = code << 6 | (byte & 0x3f);
    }
    return code < least || code > 0x10ffff || (code & ~0x7ff) == 0xd800 ? REPLACEMENT : code;
}

extern "C" __global__ void utf16_transcode(const unsigned char* __restrict__ text,
                                           const Document* __restrict__ documents,
                                           unsigned short* __restrict__ units, int document_count) {
    const int lane = threadIdx.x % 32;
    const int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (index >= document_count) return;
    const Document document = documents[index];
    text += document.start;
    int written = document.destination;
    for (int first = 0; first < document.length; first += 32 * RUN) {
        int codes[RUN], count = 0;
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            codes[k] = decode(text, first + lane * RUN + k, document.length);
            count += (codes[k] != NONE) + (codes[k] > 0xffff);
        }
        int end = count;
#pragma unroll
        for (int delta = 1; delta < 32; delta *= 2) {
            const int before = __shfl_up_sync(FULL, end, delta);
            if (lane >= delta) end += before;
        }
        int place = written + end - count;
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            if (codes[k] > 0xffff) {
                units[place++] = 0xd800 | (codes[k] - 0x10000) >> 10;
                units[place++] = 0xdc00 | (codes[k] & 0x3ff);
            } else if (codes[k] != NONE) {
                units[place++] = codes[k];
            }
        }
        written += __shfl_sync(FULL, end, 31);
    }
}
