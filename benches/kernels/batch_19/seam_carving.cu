// The vertical seam whose removal adds the least energy to a picture, a block to each picture.

constexpr int WIDTH = 256;
constexpr int HEIGHT = 96;

extern "C" __global__ void __launch_bounds__(WIDTH)
seam_carving(const unsigned char* __restrict__ pictures, int* __restrict__ seams) {
    __shared__ int costs[2][WIDTH];
    // The column in the row above from which the cheapest seam reaches each pixel.
    __shared__ unsigned char parents[HEIGHT][WIDTH];
    __shared__ int minima[WIDTH / 32];
    int x = threadIdx.x;
    const unsigned char* picture = pictures + (size_t)blockIdx.x * WIDTH * HEIGHT;
    int left = max(x - 1, 0), right = min(x + 1, WIDTH - 1);

    int cost = abs(picture[left] - picture[right]);
    for (int y = 1; y < HEIGHT; y++) {
        const unsigned char* row = picture + y * WIDTH;
        int above = row[x - WIDTH], west = row[left], east = row[right];
        costs[y & 1][x] = cost;
        __syncthreads();

        // A diagonal step also makes neighbours of the pixel above and one at the side.
        int parent = x;
        int from_left = costs[y & 1][left] + abs(above - west);
        int from_right = costs[y & 1][right] + abs(above - east);
        if (from_left < cost) cost = from_left, parent = left;
        if (from_right < cost) cost = from_right, parent = right;
        cost += abs(west - east);
        parents[y][x] = parent;
    }

    int cheapest = __reduce_min_sync(0xffffffffu, cost << 8 | x);
    if (x % 32 == 0) minima[x / 32] = cheapest;
    __syncthreads();
    if (x == 0) {
#pragma unroll
        for (int warp = 1; warp < WIDTH / 32; warp++) cheapest = min(cheapest, minima[warp]);
        int* seam = seams + blockIdx.x * HEIGHT;
        int column = cheapest & 255;
        for (int y = HEIGHT - 1; y > 0; y--) {
            seam[y] = column;
            column = parents[y][column];
        }
        seam[0] = column;
    }
}
