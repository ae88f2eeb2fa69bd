// Finds and reads an EAN-13 barcode in the widths of the spaces and bars along each scan line.

// Runs in a line, of which the first is a space.
constexpr int RUNS = 80;
// Runs in a symbol, with the quiet zone before it.
constexpr int SYMBOL = 60;

// The digits' widths in modules: ten of odd parity, then ten of even.
__device__ constexpr unsigned char PATTERNS[20][4] = {
    {3, 2, 1, 1}, {2, 2, 2, 1}, {2, 1, 2, 2}, {1, 4, 1, 1}, {1, 1, 3, 2}, {1, 2, 3, 1}, {1, 1, 1, 4},
    {1, 3, 1, 2}, {1, 2, 1, 3}, {3, 1, 1, 2}, {1, 1, 2, 3}, {1, 2, 2, 2}, {2, 2, 1, 2}, {1, 1, 4, 1},
    {2, 3, 1, 1}, {1, 3, 2, 1}, {4, 1, 1, 1}, {2, 1, 3, 1}, {3, 1, 2, 1}, {2, 1, 1, 3},
};
// The parities of the left half, which give the leading digit.
__device__ constexpr unsigned char PARITIES[10] = {0x00, 0x0b, 0x0d, 0x0e, 0x13, 0x19, 0x1c, 0x15, 0x16, 0x1a};

template <int N> __device__ __forceinline__ int width(const unsigned char* runs) {
    int total = 0;
#pragma unroll
    for (int k = 0; k < N; k++) total += runs[k];
    return total;
}

// Whether the runs are all about as wide.
template <int N> __device__ __forceinline__ bool is_guard(const unsigned char* runs) {
    int total = width<N>(runs);
#pragma unroll
    for (int k = 0; k < N; k++)
        if (2 * abs(runs[k] * N - total) >= total) return false;
    return true;
}

// The closest of the first N patterns to four runs, or -1 if it is not close enough.
template <int N> __device__ __forceinline__ int closest(const unsigned char* runs) {
    int total = width<4>(runs), least = 0x7fffffff, best = 0;
#pragma unroll
    for (int p = 0; p < N; p++) {
        int error = 0;
#pragma unroll
        for (int k = 0; k < 4; k++) error += abs(7 * runs[k] - total * PATTERNS[p][k]);
        if (error < least) least = error, best = p;
    }
    return 2 * least < 3 * total ? best : -1;
}

__device__ __forceinline__ bool read_symbol(const unsigned char* symbol, unsigned long long& code) {
    if (symbol[0] < 2 * width<3>(symbol + 1)) return false;
    if (!(is_guard<3>(symbol + 1) && is_guard<5>(symbol + 28) && is_guard<3>(symbol + 57))) return false;
    unsigned long long number = 0;
    int checksum = 0, parities = 0;
    for (int place = 0; place < 6; place++) {
        int pattern = closest<20>(symbol + 4 + 4 * place);
        if (pattern < 0) return false;
        parities = parities << 1 | (pattern >= 10);
        int digit = pattern % 10;
        number = 10 * number + digit;
        checksum += place % 2 == 0 ? 3 * digit : digit;
    }
    for (int place = 0; place < 6; place++) {
        int digit = closest<10>(symbol + 33 + 4 * place);
        if (digit < 0) return false;
        number = 10 * number + digit;
        checksum += place % 2 == 0 ? 3 * digit : digit;
    }
    int leading = -1;
#pragma unroll
    for (int digit = 0; digit < 10; digit++)
        if (PARITIES[digit] == parities) leading = digit;
    if (leading < 0 || (checksum + leading) % 10 != 0) return false;
    code = leading * 1000000000000ull + number;
    return true;
}

// A line without a legible code gives zero.
extern "C" __global__ void barcode_lines(const unsigned char* __restrict__ lines,
                                         unsigned long long* __restrict__ codes, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    unsigned long long code = 0;
    for (int start = 0; start + SYMBOL <= RUNS; start += 2)
        if (read_symbol(lines + i * RUNS + start, code)) break;
    codes[i] = code;
}
