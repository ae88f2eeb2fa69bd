// The Legendre half of a spherical harmonic synthesis, as for a map of the microwave background. A thread sums one order's
// harmonics on a ring of the sky and on its mirror image in the south.

// Values too small for a double are kept as multiples of a power of 2^-SCALE_BITS.
constexpr double SCALE_BITS = 512.0;
constexpr double SCALE_DOWN = 0x1p-512;

struct __align__(16) Ring {
    double cosine, log2_sine;
};

// One degree's coefficient, and the recurrence from its function to the next degree's.
struct __align__(16) Term {
    double re, im, rise, fall;
};

struct __align__(16) Order {
    // Of its first function on the equator.
    double log2_size;
    int first_pair, pairs;
};

// The terms come in pairs, of an even function and an odd one. A result is a complex number for each hemisphere.
extern "C" __global__ void legendre_rings(const Ring* __restrict__ rings, int count, const Order* __restrict__ orders,
                                          const Term* __restrict__ terms, float4* __restrict__ phases) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x, m = blockIdx.y;
    if (index >= count) return;
    const Ring ring = rings[index];
    const Order order = orders[m];
    terms += 2 * order.first_pair;

    const double log2_start = order.log2_size + m * ring.log2_sine;
    int scale = (int)(-log2_start / SCALE_BITS);
    const double size = exp2(log2_start + scale * SCALE_BITS);
    double even = m & 1 ? -size : size, odd = 0.0;

    // Near the poles, the first degrees are too small to count.
    int pair = 0;
    for (; scale > 0 && pair < order.pairs; pair++) {
        const Term &a = terms[2 * pair], &b = terms[2 * pair + 1];
        odd = a.rise * ring.cosine * even - a.fall * odd;
        even = b.rise * ring.cosine * odd - b.fall * even;
        if (fabs(even) > 1.0) {
            odd *= SCALE_DOWN;
            even *= SCALE_DOWN;
            scale--;
        }
    }

    double even_re = 0.0, even_im = 0.0, odd_re = 0.0, odd_im = 0.0;
#pragma unroll 2
    for (; pair < order.pairs; pair++) {
        const Term a = terms[2 * pair], b = terms[2 * pair + 1];
        even_re += even * a.re;
        even_im += even * a.im;
        odd = a.rise * ring.cosine * even - a.fall * odd;
        odd_re += odd * b.re;
        odd_im += odd * b.im;
        even = b.rise * ring.cosine * odd - b.fall * even;
    }
    phases[m * count + index] = make_float4(even_re + odd_re, even_im + odd_im, even_re - odd_re, even_im - odd_im);
}
