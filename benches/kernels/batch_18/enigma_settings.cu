// Tries an Enigma message under each order and start of the wheels, and counts the coincidences in its letters.

constexpr int LETTERS = 26;
__device__ const char WHEELS[5][LETTERS + 1] = {
    "EKMFLGDQVZNTOWYHXUSPAIBRCJ", "AJDKSIRUXBLHWTMCQGZNPYFVOE", "BDFHJLCPRTXVZNYEIWGAKMUSQO",
    "ESOVPZJAYQUIRHXLNFTGKDCMWB", "VZBRGITYUPSDNHLXAWMJQOFECK",
};
__constant__ char NOTCHES[] = "QEVJZ";
__device__ const char REFLECTOR[] = "YRUHQSLDPXNGOKMIEBFZCWVJAT";

// Reduces a number below 52 to a letter.
__device__ __forceinline__ int wrap(int n) { return n >= LETTERS ? n - LETTERS : n; }

extern "C" __global__ void __launch_bounds__(256)
enigma_settings(const unsigned char* __restrict__ message, const int* __restrict__ orders,
                unsigned* __restrict__ scores, int starts, int length) {
    __shared__ unsigned char inward[3][LETTERS], outward[3][LETTERS], mirror[LETTERS];
    int t = threadIdx.x;
    const int* order = orders + 3 * blockIdx.y;
    if (t < 3 * LETTERS) {
        int slot = t / LETTERS, from = t % LETTERS, to = WHEELS[order[slot]][from] - 'A';
        inward[slot][from] = to;
        outward[slot][to] = from;
    }
    if (t < LETTERS) mirror[t] = REFLECTOR[t] - 'A';
    __syncthreads();

    int start = blockIdx.x * blockDim.x + t;
    if (start >= starts) return;
    // The wheels from right to left.
    int positions[3] = {start % LETTERS, start / LETTERS % LETTERS, start / (LETTERS * LETTERS) % LETTERS};
    int right_notch = NOTCHES[order[0]] - 'A', middle_notch = NOTCHES[order[1]] - 'A';
    unsigned char counts[LETTERS] = {};
    for (int i = 0; i < length; i++) {
        // The middle wheel also moves when it pushes the left one.
        bool right = positions[0] == right_notch, middle = positions[1] == middle_notch;
        positions[0] = wrap(positions[0] + 1);
        positions[1] = wrap(positions[1] + (right || middle));
        positions[2] = wrap(positions[2] + middle);

        int letter = message[i] - 'A';
#pragma unroll
        for (int w = 0; w < 3; w++) letter = wrap(inward[w][wrap(letter + positions[w])] + LETTERS - positions[w]);
        letter = mirror[letter];
#pragma unroll
        for (int w = 2; w >= 0; w--) letter = wrap(outward[w][wrap(letter + positions[w])] + LETTERS - positions[w]);
        counts[letter]++;
    }
    unsigned pairs = 0;
#pragma unroll
    for (int letter = 0; letter < LETTERS; letter++) pairs += counts[letter] * (counts[letter] - 1);
    scores[blockIdx.y * starts + start] = pairs;
}
