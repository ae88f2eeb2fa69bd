// Parses CSV lines of a date, a payee that may be quoted and an amount, one thread to a line.
__constant__ unsigned DAYS_BEFORE[12] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};

struct __align__(16) Record { unsigned day, payee; int cents; unsigned valid; };

struct Parser {
    const unsigned char *__restrict__ bytes;
    int at, end;

    __device__ int peek() const { return at < end ? bytes[at] : -1; }

    __device__ bool eat(int byte) {
        bool found = peek() == byte;
        at += found;
        return found;
    }

    // Returns the number of digits, or zero unless there are one to `most`.
    __device__ int number(int most, unsigned &value) {
        int start = at;
        value = 0;
        for (; at < end; at++) {
            unsigned digit = bytes[at] - '0';
            if (digit > 9) break;
            value = value * 10 + digit;
        }
        return at - start <= most ? at - start : 0;
    }

    __device__ bool date(unsigned &days) {
        unsigned year, month, day;
        if (!number(4, year) || !eat('-') || !number(2, month) || !eat('-') || !number(2, day)) return false;
        if (year < 1970 || year >= 2100 || month < 1 || month > 12 || day < 1 || day > 31) return false;
        days = (year - 1970) * 365 + (year - 1969 + (month > 2)) / 4 + DAYS_BEFORE[month - 1] + day - 1;
        return true;
    }

    __device__ bool text(unsigned &hash) {
        bool quoted = eat('"');
        hash = 0x811c9dc5;
        while (at < end) {
            unsigned byte = bytes[at];
            if (byte == ',' && !quoted) return true;
            at++;
            if (quoted && byte == '"' && !eat('"')) return true;
            hash = (hash ^ (byte - 'A' < 26 ? byte | 32 : byte)) * 0x01000193;
        }
        return false;
    }

    __device__ bool cents(int &result) {
        bool negative = eat('-');
        unsigned whole, fraction = 0;
        if (!number(7, whole)) return false;
        if (eat('.')) {
            int digits = number(2, fraction);
            if (!digits) return false;
            if (digits == 1) fraction *= 10;
        }
        int amount = whole * 100 + fraction;
        result = negative ? -amount : amount;
        return true;
    }
};

extern "C" __global__ void csv_ledger(const unsigned char *__restrict__ text, const int *__restrict__ starts,
                                      Record *__restrict__ records, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Parser p = {text, starts[i], starts[i + 1]};
    Record r;
    r.valid = p.date(r.day) && p.eat(',') && p.text(r.payee) && p.eat(',') && p.cents(r.cents) && p.eat('\n');
    if (!r.valid) r = {};
    records[i] = r;
}
