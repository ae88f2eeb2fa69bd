// A 3 by 3 convolution layer with bias and ReLU, by Winograd's F(2x2, 3x3) on filters transformed beforehand.

constexpr int TILES = 32, GROUPS = 8, DEPTH = 8;

extern "C" __global__ void __launch_bounds__(256)
winograd_conv(const float *__restrict__ input, const float4 *__restrict__ filters, const float *__restrict__ biases,
              float *__restrict__ output, int images, int channels, int side, int filter_count) {
    __shared__ float patches[DEPTH][16][TILES];
    __shared__ float4 weights[DEPTH][16][GROUPS];
    const int lane = threadIdx.x, row = threadIdx.y;
    const int tile = blockIdx.x * TILES + lane, first_group = blockIdx.y * GROUPS;
    const int across = side / 2, groups = filter_count / 4;
    const int image = tile / (across * across), top = tile / across % across * 2, left = tile % across * 2;

    float sums[4][16] = {};
    for (int first = 0; first < channels; first += DEPTH) {
        const int plane = (image * channels + first + row) * side * side;
        float t[4][4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            float d[4];
#pragma unroll
            for (int j = 0; j < 4; j++) {
                const int y = top + i - 1, x = left + j - 1;
                const bool inside = image < images && y >= 0 && y < side && x >= 0 && x < side;
                d[j] = inside ? input[plane + y * side + x] : 0.0f;
            }
            t[i][0] = d[0] - d[2], t[i][1] = d[1] + d[2], t[i][2] = d[2] - d[1], t[i][3] = d[1] - d[3];
        }
#pragma unroll
        for (int j = 0; j < 4; j++) {
            patches[row][4 * j][lane] = t[0][j] - t[2][j];
            patches[row][4 * j + 1][lane] = t[1][j] + t[2][j];
            patches[row][4 * j + 2][lane] = t[2][j] - t[1][j];
            patches[row][4 * j + 3][lane] = t[1][j] - t[3][j];
        }
#pragma unroll
        for (int part = 0; part < 4; part++) {
            const int e = 4 * part + lane / GROUPS, group = lane % GROUPS;
            weights[row][e][group] = filters[((first + row) * 16 + e) * groups + first_group + group];
        }
        __syncthreads();

#pragma unroll
        for (int channel = 0; channel < DEPTH; channel++) {
#pragma unroll
            for (int e = 0; e < 16; e++) {
                const float value = patches[channel][e][lane];
                const float4 w = weights[channel][e][row];
                sums[0][e] += w.x * value, sums[1][e] += w.y * value;
                sums[2][e] += w.z * value, sums[3][e] += w.w * value;
            }
        }
        __syncthreads();
    }

    if (image >= images) return;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        const int filter = 4 * (first_group + row) + k, plane = (image * filter_count + filter) * side * side;
        const float bias = biases[filter];
        float t[4][2];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            t[i][0] = sums[k][4 * i] + sums[k][4 * i + 1] + sums[k][4 * i + 2];
            t[i][1] = sums[k][4 * i + 1] - sums[k][4 * i + 2] - sums[k][4 * i + 3];
        }
#pragma unroll
        for (int y = 0; y < 2; y++) {
            float *out = output + plane + (top + y) * side + left;
            out[0] = fmaxf(t[0][y] + t[1][y] + t[2][y] + bias, 0.0f);
            out[1] = fmaxf(t[1][y] - t[2][y] - t[3][y] + bias, 0.0f);
        }
    }
}
