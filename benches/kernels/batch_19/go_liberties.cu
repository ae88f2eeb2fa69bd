// The input planes of a Go network: stones by their group's liberties. A warp has a board, and a lane a row.

constexpr int SIDE = 19;
constexpr unsigned FULL_ROW = (1u << SIDE) - 1;
constexpr unsigned ALL = 0xffffffffu;

struct Board {
    unsigned black[SIDE], white[SIDE];
};

// A set of points, with its neighbours.
__device__ __forceinline__ unsigned dilate(unsigned row) {
    return row | row << 1 | row >> 1 | __shfl_up_sync(ALL, row, 1) | __shfl_down_sync(ALL, row, 1);
}

// The planes hold the groups with at most one liberty, with two and with more, and the points that capture.
extern "C" __global__ void __launch_bounds__(128)
go_liberties(const Board* __restrict__ boards, unsigned* __restrict__ planes, int count) {
    int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (index >= count) return;
    unsigned black = 0, white = 0, empty = 0;
    if (lane < SIDE) {
        black = boards[index].black[lane];
        white = boards[index].white[lane];
        empty = FULL_ROW & ~(black | white);
    }

    unsigned in_atari = 0, weak = 0, strong = 0, captures = 0;
#pragma unroll
    for (int colour = 0; colour < 2; colour++) {
        unsigned stones = colour ? white : black;
        while (unsigned rows = __ballot_sync(ALL, stones != 0)) {
            unsigned group = lane == __ffs(rows) - 1 ? stones & -stones : 0;
            for (;;) {
                unsigned grown = dilate(group) & stones;
                if (__all_sync(ALL, grown == group)) break;
                group = grown;
            }
            unsigned liberties = dilate(group) & empty;
            int total = __reduce_add_sync(ALL, __popc(liberties));
            if (total <= 1) {
                in_atari |= group;
                captures |= liberties;
            } else if (total == 2) {
                weak |= group;
            } else {
                strong |= group;
            }
            stones &= ~group;
        }
    }

    if (lane < SIDE) {
        unsigned* out = planes + index * 4 * SIDE + lane;
        out[0] = in_atari;
        out[SIDE] = weak;
        out[2 * SIDE] = strong;
        out[3 * SIDE] = captures;
    }
}
