// Counts the fields, strings and nesting of each record of a JSON Lines file, a warp to a record.

constexpr unsigned FULL = 0xffffffffu;

struct __align__(16) Outline {
    unsigned fields, strings;
    int deepest;
    unsigned is_balanced;
};

extern "C" __global__ void json_outline(const unsigned char* __restrict__ text, const int* __restrict__ starts,
                                        Outline* __restrict__ outlines, int records) {
    int record = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (record >= records) return;
    int end = starts[record + 1];
    unsigned below = (1u << lane) - 1;

    unsigned fields = 0, quotes_seen = 0, escape_pending = 0;
    int depth = 0, deepest = 0;
    bool underflows = false;
    for (int at = starts[record]; at < end; at += 32) {
        int byte = at + lane < end ? text[at + lane] : ' ';

        // A byte is escaped if an odd number of backslashes lead up to it.
        unsigned others = ~__ballot_sync(FULL, byte == '\\') & below;
        int run = others ? lane - 32 + __clz(others) : lane + escape_pending;
        bool is_escaped = run & 1;
        escape_pending = __ballot_sync(FULL, byte == '\\' && !is_escaped) >> 31;

        unsigned quotes = __ballot_sync(FULL, byte == '"' && !is_escaped);
        bool in_string = (quotes_seen + __popc(quotes & below)) & 1;
        quotes_seen += __popc(quotes);

        bool is_open = !in_string && (byte == '{' || byte == '[');
        bool is_close = !in_string && (byte == '}' || byte == ']');
        unsigned opens = __ballot_sync(FULL, is_open), closes = __ballot_sync(FULL, is_close);
        int level = depth + __popc(opens & below) - __popc(closes & below);
        if (is_open) deepest = max(deepest, level + 1);
        if (is_close && level <= 0) underflows = true;
        if (!in_string && byte == ':' && level == 1) fields++;
        depth += __popc(opens) - __popc(closes);
    }

    bool is_balanced = !__any_sync(FULL, underflows) && depth == 0 && quotes_seen % 2 == 0;
    fields = __reduce_add_sync(FULL, fields);
    deepest = __reduce_max_sync(FULL, deepest);
    if (lane == 0) outlines[record] = {fields, quotes_seen / 2, deepest, is_balanced};
}
