// A five-point stencil that leaves the border as it is.

extern "C" __global__ void stencil(const float* __restrict__ input, float* __restrict__ out, int width,
                                   int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int i = y * width + x;
    float value;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        value = input[i];
    } else {
        value = 0.2f * (input[i] + input[i - 1] + input[i + 1] + input[i - width] + input[i + width]);
    }
    out[i] = value;
}
