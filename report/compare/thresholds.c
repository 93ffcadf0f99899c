#include "report/compare/thresholds.h"

#include "report/util/memory.h"
#include "report/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

struct thresholds thresholds_default(void)
{
    return (struct thresholds){
        .kernel = 0.03, .total = NAN, .min_share = 0.01, .max_vanished = NAN};
}

void thresholds_release(struct thresholds *thresholds)
{
    for (size_t i = 0; i < thresholds->rule_count; i++) {
        if (thresholds->rules[i].pattern)
            regfree(thresholds->rules[i].pattern);
        free(thresholds->rules[i].pattern);
        free(thresholds->rules[i].text);
    }
    free(thresholds->rules);
    *thresholds = thresholds_default();
}

static int parse_percent(const char *text, double *fraction, struct error *error)
{
    const char *digits = text + (*text == '+');
    size_t length = strspn(digits, DIGITS ".");
    const char *unit = digits + length + strspn(digits + length, " \t");
    char *end;
    double percent = strtod(digits, &end);

    if (digits[length] == ',' && strspn(digits + length + 1, DIGITS))
        return error_set(error, "'%s' has a comma; write a percentage such as 2.5%%", text);
    if (!length || end != digits + length || !isfinite(percent) ||
        (*unit && strcmp(unit, "%") != 0))
        return error_set(error, "'%s' is not a percentage such as 5%% or 2.5%%", text);
    if (!*unit && percent > 0 && percent < 2 && memchr(digits, '.', length))
        return error_set(error, "'%s' could be a ratio or a percentage; write it with %%", text);
    *fraction = percent / 100;
    return 0;
}

static int parse_threshold(const char *text, double *fraction, struct error *error)
{
    if (strcasecmp(text, "ignore") != 0)
        return parse_percent(text, fraction, error);
    *fraction = INFINITY;
    return 0;
}

static int parse_share(const char *text, double *fraction, struct error *error)
{
    if (parse_percent(text, fraction, error) < 0)
        return -1;
    return *fraction > 1 ? error_set(error, "a share is at most 100%%, not '%s'", text) : 0;
}

int thresholds_set(struct thresholds *thresholds, const char *key, const char *value,
                   struct error *error)
{
    if (strcmp(key, "threshold") == 0)
        return parse_percent(value, &thresholds->kernel, error);
    if (strcmp(key, "total") == 0)
        return parse_threshold(value, &thresholds->total, error);
    if (strcmp(key, "min-share") == 0)
        return parse_share(value, &thresholds->min_share, error);
    if (strcmp(key, "max-vanished") == 0)
        return parse_share(value, &thresholds->max_vanished, error);
    return error_set(error,
                     "unknown key '%.80s'; the keys are threshold, total, min-share, max-vanished "
                     "and kernel PATTERN",
                     key);
}

int thresholds_add_rule(struct thresholds *thresholds, const char *pattern, const char *value,
                        struct error *error)
{
    double threshold = 0;
    char cause[128];

    if (!*pattern)
        return error_set(error, "the kernel's name or pattern is missing");
    if (parse_threshold(value, &threshold, error) < 0)
        return -1;

    regex_t *compiled = memory_zeroed(1, sizeof *compiled);
    int problem = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (problem) {
        regerror(problem, compiled, cause, sizeof cause);
        free(compiled);
        compiled = NULL;
        if (!strchr(pattern, '<') && pattern[strlen(pattern) - 1] != ')')
            return error_set(error, "'%.200s' is not a regular expression: %s", pattern, cause);
    }
    *APPEND(thresholds->rules, thresholds->rule_count) =
        (struct rule){text_printable(pattern), compiled, threshold};
    return 0;
}

/* A name pasted from a report has brackets and stars that are not meant as a pattern. */
bool rule_fits(const struct rule *rule, const char *short_name, const char *name)
{
    if (strcmp(rule->text, short_name) == 0 || strcmp(rule->text, name) == 0)
        return true;
    return rule->pattern && (regexec(rule->pattern, short_name, 0, NULL, 0) == 0 ||
                             regexec(rule->pattern, name, 0, NULL, 0) == 0);
}

const struct rule *thresholds_rule(const struct thresholds *thresholds, const char *short_name,
                                   const char *name)
{
    for (size_t i = thresholds->rule_count; i-- > 0;)
        if (rule_fits(&thresholds->rules[i], short_name, name))
            return &thresholds->rules[i];
    return NULL;
}
