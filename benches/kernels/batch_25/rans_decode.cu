// Decompresses bytes from 32-way interleaved rANS streams, with a warp to a chunk and a table for each page of chunks.

constexpr int THREADS = 256, CHUNK = 4096, PRECISION = 11, SLOTS = 1 << PRECISION;
// A state below this takes another word.
constexpr unsigned FLOOR = 1 << 16;

struct Header {
    unsigned states[32];
    int start, words;
};

// A page's model has the first slot of each symbol.
extern "C" __global__ void __launch_bounds__(THREADS)
rans_decode(const unsigned short *__restrict__ models, const Header *__restrict__ headers,
            const unsigned short *__restrict__ words, unsigned char *__restrict__ output, int total) {
    // What a slot decodes to: a symbol, its frequency, and the slot's place among that symbol's.
    __shared__ unsigned table[SLOTS];
    int t = threadIdx.x;
    const unsigned short *model = models + blockIdx.x * 256;
    for (int slot = t; slot < SLOTS; slot += THREADS) {
        int symbol = 0;
#pragma unroll
        for (int step = 128; step > 0; step >>= 1)
            if (model[symbol + step] <= slot) symbol += step;
        unsigned first = model[symbol], end = symbol < 255 ? model[symbol + 1] : SLOTS;
        table[slot] = symbol | (end - first) << 8 | (slot - first) << 20;
    }
    __syncthreads();

    int index = (blockIdx.x * THREADS + t) / 32, lane = t % 32;
    int length = min(total - index * CHUNK, CHUNK);
    if (length <= 0) return;
    unsigned char *chunk = output + index * CHUNK;
    unsigned state = headers[index].states[lane];
    int taken = headers[index].start;
#pragma unroll 4
    for (int row = 0; row < length; row += 32) {
        if (row + lane < length) {
            unsigned entry = table[state % SLOTS];
            chunk[row + lane] = entry;
            state = (entry >> 8 & 0xfff) * (state >> PRECISION) + (entry >> 20);
        }
        bool is_hungry = state < FLOOR;
        unsigned hungry = __ballot_sync(0xffffffffu, is_hungry);
        if (is_hungry) state = state << 16 | words[taken + __popc(hungry & ((1u << lane) - 1))];
        taken += __popc(hungry);
    }
}
