// The DEEP quotient of a STARK prover over the BabyBear field. A row's columns are combined with powers of a challenge,
// and what is claimed at each opening point is divided out. The rows are in bit-reversed order.

constexpr unsigned P = 0x78000001u;
constexpr unsigned P_INVERSE = 0x88000001u;
constexpr unsigned ONE = (1ull << 32) % P, ELEVEN = (11ull << 32) % P, COSET = (31ull << 32) % P;

// A residue in Montgomery's form.
struct Fp {
    unsigned value;
};

__device__ __forceinline__ Fp operator+(Fp a, Fp b) {
    const unsigned sum = a.value + b.value;
    return {min(sum, sum - P)};
}

__device__ __forceinline__ Fp operator-(Fp a, Fp b) {
    const unsigned difference = a.value - b.value;
    return {min(difference, difference + P)};
}

__device__ __forceinline__ Fp operator*(Fp a, Fp b) {
    const unsigned long long product = (unsigned long long)a.value * b.value;
    return Fp{(unsigned)(product >> 32)} - Fp{__umulhi((unsigned)product * P_INVERSE, P)};
}

__device__ __forceinline__ Fp power(Fp base, unsigned exponent) {
    Fp result = {ONE};
    for (; exponent != 0; exponent >>= 1) {
        if (exponent & 1) result = result * base;
        base = base * base;
    }
    return result;
}

// A polynomial modulo X^4 - 11, lowest coefficient first.
struct __align__(16) Fp4 {
    Fp a, b, c, d;
};

__device__ __forceinline__ Fp4 operator+(Fp4 x, Fp4 y) { return {x.a + y.a, x.b + y.b, x.c + y.c, x.d + y.d}; }
__device__ __forceinline__ Fp4 operator-(Fp4 x, Fp4 y) { return {x.a - y.a, x.b - y.b, x.c - y.c, x.d - y.d}; }
__device__ __forceinline__ Fp4 operator*(Fp4 x, Fp y) { return {x.a * y, x.b * y, x.c * y, x.d * y}; }

__device__ __forceinline__ Fp4 operator*(Fp4 x, Fp4 y) {
    const Fp w = {ELEVEN};
    return {x.a * y.a + w * (x.b * y.d + x.c * y.c + x.d * y.b), x.a * y.b + x.b * y.a + w * (x.c * y.d + x.d * y.c),
            x.a * y.c + x.b * y.b + x.c * y.a + w * (x.d * y.d), x.a * y.d + x.b * y.c + x.c * y.b + x.d * y.a};
}

// By way of the norm to the quadratic subfield, and that one's to the base field.
__device__ __forceinline__ Fp4 inverse(Fp4 x) {
    const Fp w = {ELEVEN};
    Fp even = x.a * x.a + w * (x.c * x.c - (x.b + x.b) * x.d);
    Fp odd = (x.a + x.a) * x.c - x.b * x.b - w * x.d * x.d;
    const Fp scale = power(even * even - w * odd * odd, P - 2);
    even = even * scale;
    odd = odd * scale;
    const Fp wrapped = w * odd;
    return {x.a * even - x.c * wrapped, x.d * wrapped - x.b * even, x.c * even - x.a * odd, x.b * odd - x.d * even};
}

struct Opening {
    Fp4 point, claimed, weight;
};

// The trace is stored column by column. Its height is a power of two, and the order of `generator`.
extern "C" __global__ void deep_quotient(const Fp* __restrict__ trace, const Fp4* __restrict__ powers, int columns,
                                         const Opening* __restrict__ openings, int opening_count,
                                         Fp4* __restrict__ quotient, int height, unsigned generator) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= height) return;
    Fp4 combined = {};
#pragma unroll 4
    for (int column = 0; column < columns; column++) combined = combined + powers[column] * trace[column * height + row];
    const Fp x = Fp{COSET} * power(Fp{generator}, __brev(row) >> (__clz(height) + 1));
    Fp4 sum = {};
    for (int i = 0; i < opening_count; i++) {
        const Opening opening = openings[i];
        Fp4 gap = opening.point;
        gap.a = gap.a - x;
        sum = sum + opening.weight * (opening.claimed - combined) * inverse(gap);
    }
    quotient[row] = sum;
}
