// Cryptography: the bucket sums of a multi-scalar multiplication on Ed25519. A thread adds up one bucket.

constexpr int LIMBS = 10;

// A number modulo 2^255 - 19, in limbs of 26 and 25 bits by turns. Only a product is carried.
struct __align__(8) Field {
    unsigned limb[LIMBS];
};

// An affine point, prepared for addition.
struct Niels {
    Field y_plus_x, y_minus_x, xy2d;
};

// A point in extended coordinates.
struct Point {
    Field x, y, z, t;
};

__device__ __forceinline__ Field operator+(const Field& a, const Field& b) {
    Field r;
#pragma unroll
    for (int i = 0; i < LIMBS; i++) r.limb[i] = a.limb[i] + b.limb[i];
    return r;
}

__device__ __forceinline__ Field operator-(const Field& a, const Field& b) {
    Field r;
#pragma unroll
    for (int i = 0; i < LIMBS; i++) {
        unsigned twice_modulus = i == 0 ? 0x7ffffdau : i % 2 ? 0x3fffffeu : 0x7fffffeu;
        r.limb[i] = a.limb[i] + twice_modulus - b.limb[i];
    }
    return r;
}

// The limbs may be four times too large on the left, and three times on the right.
__device__ __forceinline__ Field operator*(const Field& x, const Field& y) {
    unsigned long long wide[LIMBS] = {};
#pragma unroll
    for (int i = 0; i < LIMBS; i++) {
#pragma unroll
        for (int j = 0; j < LIMBS; j++) {
            unsigned a = i & j & 1 ? 2 * x.limb[i] : x.limb[i];
            unsigned b = i + j >= LIMBS ? 19 * y.limb[j] : y.limb[j];
            wide[(i + j) % LIMBS] += (unsigned long long)a * b;
        }
    }
#pragma unroll
    for (int step = 0; step <= LIMBS; step++) {
        int i = step % LIMBS, width = 26 - i % 2;
        unsigned long long carry = wide[i] >> width;
        wide[i] &= (1u << width) - 1;
        wide[(i + 1) % LIMBS] += i == LIMBS - 1 ? 19 * carry : carry;
    }
    Field r;
#pragma unroll
    for (int i = 0; i < LIMBS; i++) r.limb[i] = (unsigned)wide[i];
    return r;
}

__device__ __forceinline__ Point plus(const Point& p, const Niels& q) {
    Field a = (p.y - p.x) * q.y_minus_x;
    Field b = (p.y + p.x) * q.y_plus_x;
    Field c = p.t * q.xy2d;
    Field d = p.z + p.z;
    Field e = b - a, f = d - c, g = d + c, h = b + a;
    return Point{f * e, g * h, f * g, e * h};
}

// A member is twice the number of a point, plus one if its digit is negative.
extern "C" __global__ void __launch_bounds__(128)
    curve_buckets(const Niels* __restrict__ points, const int* __restrict__ starts,
                  const unsigned* __restrict__ members, Point* __restrict__ sums, int buckets) {
    int bucket = blockIdx.x * blockDim.x + threadIdx.x;
    if (bucket >= buckets) return;
    const Field zero = {}, one = {{1}};
    Point sum = {zero, one, one, zero};
    int end = starts[bucket + 1];
    for (int i = starts[bucket]; i < end; i++) {
        unsigned member = members[i];
        Niels point = points[member >> 1];
        if (member & 1) point = Niels{point.y_minus_x, point.y_plus_x, zero - point.xy2d};
        sum = plus(sum, point);
    }
    sums[bucket] = sum;
}
