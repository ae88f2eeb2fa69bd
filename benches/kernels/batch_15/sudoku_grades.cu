// Grades sudokus by the search that solves them, which always fills the square with the fewest choices.

constexpr int SQUARES = 81;
constexpr unsigned DIGITS = 0x1ff;

enum Verdict { SOLVED, IMPOSSIBLE, TOO_HARD };

// The digits used in each row, column and box.
struct Houses {
    unsigned short used[27];

    __device__ unsigned choices(unsigned square) const {
        unsigned row = square / 9, column = square % 9;
        return DIGITS & ~(used[row] | used[9 + column] | used[18 + row / 3 * 3 + column / 3]);
    }

    __device__ void toggle(unsigned square, unsigned digit) {
        unsigned row = square / 9, column = square % 9;
        used[row] ^= digit;
        used[9 + column] ^= digit;
        used[18 + row / 3 * 3 + column / 3] ^= digit;
    }
};

// Each result is the verdict, the digits written, the guesses among them, and a checksum of the answer.
extern "C" __global__ void __launch_bounds__(64)
sudoku_grades(const unsigned char* __restrict__ puzzles, uint4* __restrict__ grades, int patience, int total) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= total) return;
    Houses houses = {};
    unsigned char blanks[SQUARES];
    int count = 0;
    for (int square = 0; square < SQUARES; square++) {
        int clue = puzzles[index * SQUARES + square];
        if (clue == 0) blanks[count++] = square;
        else houses.toggle(square, 1u << (clue - 1));
    }

    // At each depth, the digit written is the lowest of those that are left.
    unsigned short left[SQUARES];
    int depth = 0, moves = 0, guesses = 0;
    Verdict verdict = SOLVED;
    while (depth < count) {
        if (moves == patience) {
            verdict = TOO_HARD;
            break;
        }
        int best = depth, fewest = 16;
        unsigned choices = 0;
        for (int i = depth; i < count; i++) {
            unsigned free = houses.choices(blanks[i]);
            if (__popc(free) < fewest) {
                best = i, choices = free, fewest = __popc(free);
                if (fewest <= 1) break;
            }
        }
        unsigned char square = blanks[best];
        blanks[best] = blanks[depth];
        blanks[depth] = square;
        while (choices == 0 && depth > 0) {
            unsigned tried = left[--depth];
            houses.toggle(blanks[depth], tried & -tried);
            choices = tried & (tried - 1);
        }
        if (choices == 0) {
            verdict = IMPOSSIBLE;
            break;
        }
        houses.toggle(blanks[depth], choices & -choices);
        left[depth++] = choices;
        moves++;
        guesses += (choices & (choices - 1)) != 0;
    }

    unsigned checksum = 0;
    for (int i = 0; i < depth; i++) checksum += (blanks[i] + 1) * __ffs(left[i]);
    grades[index] = make_uint4(verdict, moves, guesses, checksum);
}
