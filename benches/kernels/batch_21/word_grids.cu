// The words that can be traced through grids of 4 by 4 letters, a thread to each starting cell.

constexpr int CELLS = 16;
constexpr int LONGEST = 12;
// The points for a word of each length.
__device__ const unsigned POINTS[LONGEST + 1] = {0, 0, 0, 1, 1, 2, 3, 5, 11, 11, 11, 11, 11};
__device__ const unsigned short NEIGHBOURS[CELLS] = {0x0032, 0x0075, 0x00ea, 0x00c4, 0x0323, 0x0757, 0x0eae, 0x0c4c,
                                                     0x3230, 0x7570, 0xeae0, 0xc4c0, 0x2300, 0x5700, 0xae00, 0x4c00};

// A node of the dictionary's trie. Its children lie together, in alphabetical order.
struct __align__(8) Node {
    // A bit for each letter that can follow, and the top bit if a word ends here.
    unsigned letters;
    unsigned first_child;
};

struct Step {
    Node node;
    unsigned short visited, untried;
};

extern "C" __global__ void word_grids(const Node* __restrict__ trie, const unsigned char* __restrict__ grids,
                                      uint2* __restrict__ tallies, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const unsigned char* grid = grids + (i & ~(CELLS - 1));
    unsigned words = 0, points = 0;
    Step stack[LONGEST];
    int depth = 0;
    Step step = {trie[0], 0, (unsigned short)(1 << (i & (CELLS - 1)))};

    while (true) {
        if (step.untried == 0) {
            if (depth == 0) break;
            step = stack[--depth];
            continue;
        }
        int cell = __ffs(step.untried) - 1;
        step.untried &= step.untried - 1;
        unsigned bit = 1u << grid[cell];
        if (!(step.node.letters & bit)) continue;
        stack[depth++] = step;
        step.node = trie[step.node.first_child + __popc(step.node.letters & (bit - 1))];
        step.visited |= 1 << cell;
        step.untried = NEIGHBOURS[cell] & ~step.visited;
        if (step.node.letters >> 31) {
            words++;
            points += POINTS[depth];
        }
    }
    tallies[i] = make_uint2(words, points);
}
