"""A mean of repeated runs, and how well they pin it down."""

import statistics

RESOLUTION = 0.01
LEAST_FOR_ERROR = 3
LEAST_TO_RESOLVE = 6  # Fewer runs agree by chance too often.


def error(values: list[float]) -> float:
    """Twice the standard error of the mean."""
    return 2 * float(statistics.stdev(values) / len(values) ** 0.5)


def is_resolved(values: list[float]) -> bool:
    return len(values) >= LEAST_TO_RESOLVE and error(values) <= RESOLUTION * statistics.mean(values)


def paired_ratios(values: dict[int, float], baseline: dict[int, float]) -> list[float]:
    """Round by round, which cancels the machine's drift and keeps the baseline's own noise."""
    return [value / baseline[repeat] for repeat, value in values.items()]


def spread(values: list[float], form: str) -> str:
    """The mean, its error where there are enough values for one, and the range."""
    text = format(statistics.mean(values), form)
    if len(values) >= LEAST_FOR_ERROR:
        text += f" +-{error(values):{form}}"
    return text if len(values) == 1 else f"{text} ({min(values):{form}} to {max(values):{form}})"
