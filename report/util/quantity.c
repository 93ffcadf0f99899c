#include "report/util/quantity.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct quantity unknown = {"-"};

__attribute__((format(printf, 1, 2))) static struct quantity formatted(const char *format, ...)
{
    struct quantity quantity;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(quantity.text, sizeof quantity.text, format, arguments);
    va_end(arguments);
    return quantity;
}

struct quantity quantity_count(double count)
{
    if (!isfinite(count))
        return unknown;
    if (fabs(count) >= 1e21)
        return formatted("%.3g", count);

    struct quantity digits = formatted("%.0f", count);
    struct quantity grouped = {""};
    size_t left = strlen(digits.text);
    char *out = grouped.text;
    for (const char *digit = digits.text; *digit; digit++) {
        *out++ = *digit;
        if (--left && left % 3 == 0 && *digit != '-')
            *out++ = ',';
    }
    return grouped;
}

struct quantity quantity_plain(double value)
{
    if (!isfinite(value) || value == 0 || fabs(value) >= 99.95)
        return quantity_count(value);
    return formatted("%#.3g", value);
}

struct quantity quantity_scaled(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t power = 0;

    if (!isfinite(value))
        return unknown;
    for (; fabs(value) >= 999.5 && power < 6; power++)
        value /= 1000;

    struct quantity number =
        !power && value == floor(value) ? quantity_count(value) : quantity_plain(value);
    return formatted("%s%s%s%s", number.text, power || *unit ? " " : "", prefixes[power], unit);
}

bool quantity_is_interval(double low, double more)
{
    return more > 0.005 * low;
}

struct quantity quantity_interval(double low, double more, const char *unit)
{
    double scale = 1;

    if (!quantity_is_interval(low, more))
        return quantity_scaled(low, unit);
    while ((low + more) / scale >= 999.5 && scale < 1e18)
        scale *= 1000;
    return formatted("%s-%s", quantity_plain(low / scale).text,
                     quantity_scaled(low + more, unit).text);
}

struct quantity quantity_bytes(double bytes)
{
    if (bytes < 1e6)
        return formatted("%s byte%s", quantity_count(bytes).text, quantity_plural(bytes));
    return quantity_scaled(bytes, "B");
}

struct quantity quantity_time(double time_ns)
{
    if (!isfinite(time_ns))
        return unknown;
    if (fabs(time_ns) < 999.5)
        return formatted("%.0f ns", time_ns);
    if (fabs(time_ns) < 999.5e3)
        return formatted("%s us", quantity_plain(time_ns / 1e3).text);
    if (fabs(time_ns) < 999.5e6)
        return formatted("%s ms", quantity_plain(time_ns / 1e6).text);
    return formatted("%s s", quantity_plain(time_ns / 1e9).text);
}

struct quantity quantity_percent(double fraction)
{
    if (!isfinite(fraction))
        return unknown;
    if (fraction == 0 || fraction >= 1 - 1e-9)
        return formatted("%s%%", quantity_count(100 * fraction).text);
    if (fraction > 0 && fraction < 0.0005)
        return formatted("<0.1%%");
    return formatted("%.1f%%", fmin(100 * fraction, 99.9));
}

struct quantity quantity_launches(double count)
{
    return formatted("%s launch%s", quantity_count(count).text, count == 1 ? "" : "es");
}

const char *quantity_plural(double count)
{
    return count == 1 ? "" : "s";
}

double quantity_ratio(double dividend, double divisor)
{
    return divisor == 0 ? NAN : dividend / divisor;
}
