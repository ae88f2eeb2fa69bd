// Record linkage: the weight of evidence that two records are of one person.
// A thread compares one pair, by the Jaro-Winkler similarity of their names and streets and by their birthdays.

// At most 32 bytes of the text.
struct Span { int start, length; };
struct Date { unsigned short year; unsigned char month, day; };
// The given name, the family name and the street, and the birthday.
struct Person { Span fields[3]; Date born; };

enum Agreement { MISSING, DIFFERENT, SIMILAR, CLOSE, EXACT, AGREEMENTS };

// In thousandths.
__device__ __forceinline__ int jaro_winkler(const unsigned char* __restrict__ a, int a_length,
                                            const unsigned char* __restrict__ b, int b_length) {
    int reach = max(max(a_length, b_length) / 2 - 1, 0);
    unsigned in_a = 0, in_b = 0;
    for (int i = 0; i < a_length; i++) {
        unsigned char letter = a[i];
        for (int j = max(i - reach, 0), end = min(b_length, i + reach + 1); j < end; j++) {
            if (!(in_b & 1u << j) && b[j] == letter) {
                in_a |= 1u << i;
                in_b |= 1u << j;
                break;
            }
        }
    }
    int matches = __popc(in_a);
    if (matches == 0) return 0;
    int misplaced = 0;
    for (; in_a; in_a &= in_a - 1, in_b &= in_b - 1) misplaced += a[__ffs(in_a) - 1] != b[__ffs(in_b) - 1];
    int in_order = matches - misplaced / 2;
    int jaro = (1000 * matches / a_length + 1000 * matches / b_length + 1000 * in_order / matches) / 3;
    int prefix = 0, longest = min(4, min(a_length, b_length));
    while (prefix < longest && a[prefix] == b[prefix]) prefix++;
    return jaro > 700 ? jaro + prefix * (1000 - jaro) / 10 : jaro;
}

__device__ __forceinline__ Agreement compare_text(const unsigned char* __restrict__ text, Span a, Span b) {
    if (a.length == 0 || b.length == 0) return MISSING;
    int similarity = jaro_winkler(text + a.start, a.length, text + b.start, b.length);
    return similarity >= 1000 ? EXACT : similarity >= 920 ? CLOSE : similarity >= 800 ? SIMILAR : DIFFERENT;
}

__device__ __forceinline__ Agreement compare_dates(Date a, Date b) {
    if (a.year == 0 || b.year == 0) return MISSING;
    int same = (a.year == b.year) + (a.month == b.month) + (a.day == b.day);
    if (same == 3) return EXACT;
    if (a.year == b.year && a.month == b.day && a.day == b.month) return CLOSE;
    return same == 2 ? SIMILAR : DIFFERENT;
}

// `weights` has a row for each field and then one for the birthday, with a column for each agreement.
extern "C" __global__ void name_linkage(const unsigned char* __restrict__ text,
                                        const Person* __restrict__ people, const int2* __restrict__ pairs,
                                        const int* __restrict__ weights, int* __restrict__ scores, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int2 pair = pairs[i];
    const Person &a = people[pair.x], &b = people[pair.y];

    int total = weights[3 * AGREEMENTS + compare_dates(a.born, b.born)];
    for (int field = 0; field < 3; field++) {
        total += weights[field * AGREEMENTS + compare_text(text, a.fields[field], b.fields[field])];
    }
    scores[i] = total;
}
