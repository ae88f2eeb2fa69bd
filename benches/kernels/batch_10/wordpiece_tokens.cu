// WordPiece token numbers for each sentence, by longest match in a trie: a warp to a sentence, a lane to a word.

constexpr int ROW = 128, PIECES = 8;
constexpr unsigned PADDING = 0, UNKNOWN = 1;
constexpr int START = 0, CONTINUATION = 1;
constexpr unsigned FULL = 0xffffffffu;

// The children are in the order of their labels. The token is PADDING if no piece ends here.
struct Node {
    int first, end;
    unsigned token;
};

__device__ __forceinline__ int find_child(const unsigned char* __restrict__ labels, int low, int high, int byte) {
    while (low < high) {
        int middle = (low + high) >> 1, label = labels[middle];
        if (label == byte) return middle;
        if (label < byte) low = middle + 1;
        else high = middle;
    }
    return -1;
}

// Cuts a word into pieces, and counts them. Returns -1 if it cannot.
__device__ __forceinline__ int split(const unsigned char* __restrict__ text, int at, int end,
                                     const Node* __restrict__ nodes, const unsigned char* __restrict__ labels,
                                     unsigned* pieces) {
    int count = 0;
    while (at < end) {
        Node node = nodes[count == 0 ? START : CONTINUATION];
        unsigned token = PADDING;
        int next = at;
        for (int i = at; i < end; i++) {
            int byte = text[i];
            if (byte >= 'A' && byte <= 'Z') byte |= 32;
            int child = find_child(labels, node.first, node.end, byte);
            if (child < 0) break;
            node = nodes[child];
            if (node.token != PADDING) token = node.token, next = i + 1;
        }
        if (token == PADDING || count == PIECES) return -1;
        pieces[count++] = token;
        at = next;
    }
    return count;
}

extern "C" __global__ void wordpiece_tokens(const unsigned char* __restrict__ text, const int2* __restrict__ words,
                                            const int2* __restrict__ sentences, const Node* __restrict__ nodes,
                                            const unsigned char* __restrict__ labels,
                                            unsigned* __restrict__ tokens, int sentence_count) {
    int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (index >= sentence_count) return;
    int2 sentence = sentences[index];
    unsigned* row = tokens + index * ROW;

    int filled = 0;
    for (int first = sentence.x; first < sentence.y; first += 32) {
        unsigned pieces[PIECES];
        int count = 0;
        if (first + lane < sentence.y) {
            int2 word = words[first + lane];
            count = split(text, word.x, word.y, nodes, labels, pieces);
            if (count < 0) pieces[0] = UNKNOWN, count = 1;
        }
        int end = count;
#pragma unroll
        for (int delta = 1; delta < 32; delta *= 2) {
            int below = __shfl_up_sync(FULL, end, delta);
            if (lane >= delta) end += below;
        }
        int at = filled + end - count;
        for (int k = 0; k < count && at + k < ROW; k++) row[at + k] = pieces[k];
        filled += __shfl_sync(FULL, end, 31);
    }
    for (int i = filled + lane; i < ROW; i += 32) row[i] = PADDING;
}
