// A padded 3x3 depthwise convolution of 8-bit NHWC activations, requantised by channel and rectified.
struct Channel { int bias, multiplier, shift; };

__device__ __forceinline__ signed char requantise(Channel channel, int sum, int zero) {
    long long product = (long long)(sum + channel.bias) * channel.multiplier;
    int high = (int)((product + (1 << 30)) >> 31);
    int scaled = (high + (1 << (channel.shift - 1))) >> channel.shift;
    return min(max(scaled, 0) + zero, 127);
}

extern "C" __global__ void depthwise_i8(const char4 *__restrict__ input, const char4 *__restrict__ weights,
                                        const Channel *__restrict__ channels, char4 *__restrict__ output,
                                        int width, int height, int groups, int input_zero, int output_zero,
                                        int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int pixel = i / groups, group = i % groups;
    int row = pixel / width, x = pixel % width;
    int image = row / height, y = row % height;
    int4 sum = {0, 0, 0, 0};
#pragma unroll
    for (int ky = 0; ky < 3; ky++) {
        int sy = y + ky - 1;
        if (sy < 0 || sy >= height) continue;
#pragma unroll
        for (int kx = 0; kx < 3; kx++) {
            int sx = x + kx - 1;
            if (sx < 0 || sx >= width) continue;
            char4 value = input[((image * height + sy) * width + sx) * groups + group];
            char4 tap = weights[(ky * 3 + kx) * groups + group];
            sum.x += (value.x - input_zero) * tap.x;
            sum.y += (value.y - input_zero) * tap.y;
            sum.z += (value.z - input_zero) * tap.z;
            sum.w += (value.w - input_zero) * tap.w;
        }
    }
    const Channel *own = channels + 4 * group;
    output[i] = make_char4(requantise(own[0], sum.x, output_zero), requantise(own[1], sum.y, output_zero),
                           requantise(own[2], sum.z, output_zero), requantise(own[3], sum.w, output_zero));
}
