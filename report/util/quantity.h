/* Numbers as a person reads them. NaN, which means unknown, reads "-". */
#ifndef ROOFPROBE_QUANTITY_H
#define ROOFPROBE_QUANTITY_H

#include <stdbool.h>

struct quantity {
    char text[48];
};

/* Three significant digits: "4.06", "0.0833", "1,365". */
struct quantity quantity_plain(double value);

/* Every digit: "66,560". */
struct quantity quantity_count(double count);

/* With a decimal prefix: "3.02 TB/s" for the unit "B/s", or "3.02 T" for none. */
struct quantity quantity_scaled(double value, const char *unit);

/* Whether a value that may be so much more needs an interval, at three digits. */
bool quantity_is_interval(double low, double more);

/* "34.4-51.5 GFLOP" if so, and otherwise as quantity_scaled(). */
struct quantity quantity_interval(double low, double more, const char *unit);

/* "16,384 bytes", and "1.01 GB" from a million on. */
struct quantity quantity_bytes(double bytes);

struct quantity quantity_time(double time_ns);

/* Of a fraction: "93.4%". Only all and nothing read "100%" and "0%". */
struct quantity quantity_percent(double fraction);

/* "1 launch", "2,000 launches" */
struct quantity quantity_launches(double count);

/* "s" unless the count is 1. */
const char *quantity_plural(double count);

/* NaN where the divisor is 0. */
double quantity_ratio(double dividend, double divisor);

#endif
