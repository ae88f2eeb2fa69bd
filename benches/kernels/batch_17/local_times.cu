// Turns a column of timestamps into the date and the time on the clocks of each row's zone.

constexpr long long DAY = 86400;
// The days in 400 years, and those from 1 March of the year 0 to 1970.
constexpr int ERA = 146097, EPOCH = 719468;

// A zone's run of the tables of changes and offsets, and its offset before the first.
struct Zone {
    int first, count, standard;
};

struct __align__(8) Civil {
    short year;
    // Monday is weekday 0.
    unsigned char month, day, weekday, hour, minute, second;
};

template <typename T>
__device__ __forceinline__ T floor_div(T a, T b) {
    return (a < 0 ? a - (b - 1) : a) / b;
}

__device__ __forceinline__ Civil from_seconds(long long seconds) {
    int days = floor_div(seconds, DAY);
    unsigned clock = seconds - days * DAY;
    // Years start in March here, so that a leap day comes last.
    int era = floor_div(days + EPOCH, ERA);
    unsigned of_era = days + EPOCH - era * ERA;
    unsigned year = (of_era - of_era / 1460 + of_era / 36524 - of_era / 146096) / 365;
    unsigned of_year = of_era - (365 * year + year / 4 - year / 100);
    unsigned month = (5 * of_year + 2) / 153;
    Civil civil;
    civil.year = 400 * era + year + (month >= 10);
    civil.month = month < 10 ? month + 3 : month - 9;
    civil.day = of_year - (153 * month + 2) / 5 + 1;
    civil.weekday = days + 3 - 7 * floor_div(days + 3, 7);
    civil.hour = clock / 3600;
    civil.minute = clock / 60 % 60;
    civil.second = clock % 60;
    return civil;
}

extern "C" __global__ void local_times(const long long* __restrict__ microseconds,
                                       const unsigned short* __restrict__ zone_of_row,
                                       const Zone* __restrict__ zones, const long long* __restrict__ changes,
                                       const int* __restrict__ offsets, Civil* __restrict__ times, int rows) {
    for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
        long long seconds = floor_div(microseconds[row], 1000000ll);
        Zone zone = zones[zone_of_row[row]];
        int low = 0, high = zone.count;
        while (low < high) {
            int middle = (low + high) >> 1;
            if (changes[zone.first + middle] <= seconds) low = middle + 1;
            else high = middle;
        }
        times[row] = from_seconds(seconds + (low == 0 ? zone.standard : offsets[zone.first + low - 1]));
    }
}
