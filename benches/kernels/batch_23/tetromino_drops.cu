// The best place to drop each of the seven tetrominoes on each board of a falling-block game.

constexpr int COLUMNS = 10, ROWS = 20;
constexpr unsigned FULL = (1 << COLUMNS) - 1;

// The rotations of I, O, T, S, Z, J and L, with a row in each nibble from the bottom up.
__constant__ int FIRST_SHAPE[8] = {0, 2, 3, 7, 9, 11, 15, 19};
__constant__ unsigned SHAPES[19] = {0xf,  0x1111, 0x33, 0x27,  0x72,  0x131, 0x232, 0x63,  0x132, 0x36,
                                    0x231, 0x17,  0x74, 0x223, 0x311, 0x47,  0x71,  0x113, 0x322};

// Drops a piece of four 16-bit rows, and scores what is left after full rows go.
__device__ __forceinline__ int score(const unsigned (&board)[ROWS], unsigned long long piece) {
    int landing = 0;
    unsigned long long window = 0;
#pragma unroll
    for (int y = ROWS - 5; y >= 0; y--) {
        window = window << 16 | board[y];
        if (window & piece) {
            landing = y + 1;
            break;
        }
    }
    int kept = 0, changes = 0, holes = 0, wells = 0;
    unsigned above = 0, covered = 0;
#pragma unroll
    for (int y = ROWS - 1; y >= 0; y--) {
        const unsigned part = y - landing;
        const unsigned row = board[y] | (part < 4 ? (unsigned)(piece >> 16 * part) & FULL : 0);
        if (row == FULL) continue;
        const unsigned walled = row << 1 | 1 | 1 << (COLUMNS + 1);
        changes += __popc((walled ^ walled >> 1) & (FULL << 1 | 1)) + __popc(row ^ above);
        holes += __popc(covered & ~row);
        wells += __popc(walled & walled >> 2 & ~row & ~covered & FULL);
        above = row;
        covered |= row;
        kept++;
    }
    changes += __popc(above ^ FULL);
    return 34 * (ROWS - kept) - 45 * landing - (40 * changes + 79 * holes + 33 * wells);
}

// A board is a mask for each row, from the bottom up. The top four are empty.
extern "C" __global__ void __launch_bounds__(128)
tetromino_drops(const ushort4 *__restrict__ boards, int2 *__restrict__ moves, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= 7 * count) return;
    unsigned board[ROWS];
#pragma unroll
    for (int y = 0; y < ROWS; y += 4) {
        const ushort4 rows = boards[i % count * (ROWS / 4) + y / 4];
        board[y] = rows.x, board[y + 1] = rows.y, board[y + 2] = rows.z, board[y + 3] = rows.w;
    }
    const int first = FIRST_SHAPE[i / count], rotations = FIRST_SHAPE[i / count + 1] - first;
    int2 best = make_int2(-0x7fffffff, 0);
    for (int rotation = 0; rotation < rotations; rotation++) {
        const unsigned long long s = SHAPES[first + rotation];
        const unsigned long long piece = (s & 0xf) | (s & 0xf0) << 12 | (s & 0xf00) << 24 | (s & 0xf000) << 36;
        const int width = __popc((unsigned)(s | s >> 4 | s >> 8 | s >> 12) & 15);
        for (int column = 0; column <= COLUMNS - width; column++) {
            const int value = score(board, piece << column);
            if (value >= best.x) best = make_int2(value, rotation | column << 16);
        }
    }
    moves[i] = best;
}
