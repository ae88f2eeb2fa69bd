// The breaks that set paragraphs most evenly, after Knuth and Plass, a thread to each paragraph.

constexpr int MAX_FRAGMENTS = 128;
// Widths are in hundredths of an em.
constexpr int SPACE_WIDTH = 33, STRETCH = 17, SHRINK = 11, HYPHEN = 33;
constexpr unsigned WORST = 1000;

// What follows a fragment of text.
enum Joint : unsigned short { SPACE, SOFT_HYPHEN, DASH, END };

struct __align__(4) Fragment {
    unsigned short width;
    Joint joint;
};

// Gives each fragment the number of its line. No fragment is wider than the measure.
extern "C" __global__ void line_breaks(const Fragment* __restrict__ fragments, const int* __restrict__ starts,
                                       const int* __restrict__ measures, unsigned* __restrict__ lines, int count) {
    int paragraph = blockIdx.x * blockDim.x + threadIdx.x;
    if (paragraph >= count) return;
    int measure = measures[paragraph], start = starts[paragraph], length = starts[paragraph + 1] - start;
    const Fragment* text = fragments + start;

    // For the best setting of the first so many fragments: its demerits, its last line's start, and its lines.
    unsigned demerits[MAX_FRAGMENTS + 1];
    unsigned char previous[MAX_FRAGMENTS + 1], counts[MAX_FRAGMENTS + 1];
    demerits[0] = 0;
    counts[0] = 0;
    for (int last = 0; last < length; last++) {
        Joint ending = text[last].joint;
        int width = ending == SOFT_HYPHEN ? HYPHEN : 0, spaces = 0, best_first = last;
        unsigned penalty = ending == SOFT_HYPHEN ? 2500 : ending == DASH ? 900 : 0, best = ~0u;
        for (int first = last; first >= 0; first--) {
            Fragment fragment = text[first];
            width += fragment.width;
            if (first != last && fragment.joint == SPACE) {
                width += SPACE_WIDTH;
                spaces++;
            }
            int slack = measure - width;
            if (-slack > spaces * SHRINK) break;
            unsigned badness = 0;
            if (slack < 0 || ending != END) {
                unsigned give = max(spaces * (slack < 0 ? SHRINK : STRETCH), 1);
                unsigned ratio = min(abs(slack) * 64u / give, 256u);
                badness = min(100 * ratio * ratio * ratio >> 18, WORST);
            }
            unsigned total = demerits[first] + (10 + badness) * (10 + badness) + penalty;
            if (total < best) {
                best = total;
                best_first = first;
            }
        }
        demerits[last + 1] = best;
        previous[last + 1] = best_first;
        counts[last + 1] = counts[best_first] + 1;
    }

    for (int end = length; end > 0;) {
        int first = previous[end];
        for (int i = first; i < end; i++) lines[start + i] = counts[first];
        end = first;
    }
}
