// Validates the account numbers in a file of payments as their payers typed them, a thread to each.

// A country, with the length of its numbers and whether letters may follow the check digits.
struct Country {
    unsigned char first, second, length;
    bool has_letters;
};

constexpr int COUNTRY_COUNT = 12;
__device__ const Country COUNTRIES[COUNTRY_COUNT] = {
    {'A', 'T', 20, false}, {'B', 'E', 16, false}, {'C', 'H', 21, true},  {'D', 'E', 22, false},
    {'E', 'S', 24, false}, {'F', 'R', 27, true},  {'G', 'B', 22, true},  {'I', 'T', 27, true},
    {'N', 'L', 18, true},  {'N', 'O', 15, false}, {'P', 'L', 28, false}, {'S', 'E', 24, false},
};

enum Fault { LENGTH = -1, COUNTRY = -2, CHARACTER = -3, CHECKSUM = -4 };

__device__ __forceinline__ bool is_separator(unsigned byte) { return byte == ' ' || byte == '-'; }

__device__ __forceinline__ unsigned upper(unsigned byte) { return byte - 'a' < 26 ? byte - 32 : byte; }

// Appends a digit, or a letter as two digits, to a number modulo 97.
__device__ __forceinline__ bool append(unsigned& remainder, unsigned symbol, bool has_letters) {
    bool is_digit = symbol - '0' < 10;
    remainder = (is_digit ? remainder * 10 + symbol - '0' : remainder * 100 + symbol - 'A' + 10) % 97;
    return is_digit || (has_letters && symbol - 'A' < 26);
}

// Gives the place of a valid number's country in the table, or a fault.
__device__ __forceinline__ int validate(const unsigned char* __restrict__ text, int at, int end) {
    unsigned head[4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
        unsigned byte;
        do {
            if (at == end) return LENGTH;
            byte = text[at++];
        } while (is_separator(byte));
        head[k] = upper(byte);
    }
    int country = -1;
#pragma unroll
    for (int k = 0; k < COUNTRY_COUNT; k++)
        if (COUNTRIES[k].first == head[0] && COUNTRIES[k].second == head[1]) country = k;
    if (country < 0) return COUNTRY;
    const Country rules = COUNTRIES[country];

    unsigned remainder = 0;
    int length = 4;
    for (; at < end; at++) {
        unsigned byte = text[at];
        if (is_separator(byte)) continue;
        if (!append(remainder, upper(byte), rules.has_letters)) return CHARACTER;
        length++;
    }
    if (length != rules.length) return LENGTH;
#pragma unroll
    for (int k = 0; k < 4; k++)
        if (!append(remainder, head[k], true)) return CHARACTER;
    return remainder == 1 ? country : CHECKSUM;
}

extern "C" __global__ void iban_checks(const unsigned char* __restrict__ text, const int* __restrict__ starts,
                                       int* __restrict__ verdicts, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) verdicts[i] = validate(text, starts[i], starts[i + 1]);
}
