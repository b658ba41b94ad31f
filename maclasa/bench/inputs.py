"""Model-written inputs, used for nothing but timing."""

from itertools import cycle, islice, product

ATTRIBUTES = [
    {"sentiment": sentiment, "topic": topic}
    for topic, sentiment in product(
        ("world", "sports", "business", "scitech"), ("negative", "positive")
    )
]
SENTENCES = (
    "The museum's new wing is cramped and badly lit.",
    "Our plumber arrived on time and did a tidy job.",
    "The committee will publish its findings in March.",
    "I was disappointed by the battery in this camera.",
    "The bakery on Mill Street makes lovely rye bread.",
    "Parking near the clinic is expensive and hard to find.",
    "Her lecture on glaciers was clear and engaging.",
    "The update made the calendar slower to open.",
    "The campsite has hot showers and a friendly warden.",
    "Two of the chairs came with loose screws.",
)


def pair(number: int) -> dict[str, str]:
    return ATTRIBUTES[number % len(ATTRIBUTES)]


def texts(count: int, start: int = 0) -> list[str]:
    """All different, since equal sentences are worked on only once."""
    sentences = enumerate(islice(cycle(SENTENCES), start, start + count))
    return [s if n < len(SENTENCES) else f"{s[:-1]}, says note {n}." for n, s in sentences]


def passage(sentences: int, start: int = 0) -> str:
    return " ".join(texts(sentences, start))


def examples(count: int) -> dict[str, list[str]]:
    listed = texts(count)
    return {"first": listed[: count // 2], "second": listed[count // 2 :]}
