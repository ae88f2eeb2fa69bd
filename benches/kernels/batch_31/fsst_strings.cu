// Expands a column of strings that FSST compressed. A code stands for a symbol of up to eight bytes, or says that the next
// byte stands for itself. A warp takes a page, 32 codes at a time.

constexpr int ESCAPE = 255;

struct Page {
    int first_code, codes, first_byte;
};

extern "C" __global__ void __launch_bounds__(256)
    fsst_strings(const unsigned long long* __restrict__ symbols, const unsigned char* __restrict__ lengths,
                 const Page* __restrict__ pages, int page_count, const unsigned char* __restrict__ codes,
                 unsigned char* __restrict__ text) {
    __shared__ unsigned long long shared_symbols[256];
    __shared__ unsigned char shared_lengths[256];
    const int t = threadIdx.x;
    shared_symbols[t] = symbols[t];
    shared_lengths[t] = lengths[t];
    __syncthreads();

    const int index = blockIdx.x * 8 + (t >> 5), lane = t & 31;
    if (index >= page_count) return;
    const Page page = pages[index];
    int written = page.first_byte;
    bool ends_in_escape = false;
    for (int base = 0; base < page.codes; base += 32) {
        const bool inside = base + lane < page.codes;
        const int code = inside ? codes[page.first_code + base + lane] : 0;
        // A byte is a literal if the run of escape codes just before it is odd.
        const unsigned escapes = __ballot_sync(~0u, code == ESCAPE);
        const int run = __clz(~__funnelshift_lc(0, escapes, 32 - lane));
        const bool is_literal = (run & 1) != (run == lane && ends_in_escape);
        ends_in_escape = __ballot_sync(~0u, code == ESCAPE && !is_literal) >> 31;

        unsigned long long bytes = 0;
        int length = 0;
        if (inside && is_literal) {
            bytes = code;
            length = 1;
        } else if (inside && code != ESCAPE) {
            bytes = shared_symbols[code];
            length = shared_lengths[code];
        }
        int end = length;
#pragma unroll
        for (int offset = 1; offset < 32; offset <<= 1) {
            const int before = __shfl_up_sync(~0u, end, offset);
            if (lane >= offset) end += before;
        }
        unsigned char* place = text + (written + end - length);
#pragma unroll
        for (int k = 0; k < 8; k++) {
            if (k < length) place[k] = bytes >> 8 * k;
        }
        written += __shfl_sync(~0u, end, 31);
    }
}
