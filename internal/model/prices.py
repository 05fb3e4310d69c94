"""Writes prices.tsv from the genai-prices package.

    pip install --upgrade genai-prices && python3 internal/model/prices.py
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from genai_prices.data import providers

PROVIDERS = {"anthropic": "anthropic", "fireworks": "fireworks", "google": "gemini", "groq": "groq", "openai": "openai"}
NOT_CHAT = re.compile("embed|tts|whisper|audio|image|realtime|transcribe|guard|live|robotics|omni|search|^ft:|davinci|babbage|curie|^ada")


def names(clause: Any) -> Iterator[str]:
    """The exact ids that a match clause lists."""
    if hasattr(clause, "equals"):
        yield clause.equals
    for part in getattr(clause, "or_", []):
        yield from names(part)


def row(price: Any) -> list[str]:
    """Four rates, then for a model that charges more for long prompts, the length and four more."""
    rates = [getattr(price, name + "_mtok", None) or price.input_mtok for name in ("input", "cache_read", "cache_write", "output")]
    cells = [getattr(rate, "base", rate) for rate in rates]
    if tiers := getattr(price.input_mtok, "tiers", None):
        cells += [tiers[0].start] + [rate.tiers[-1].price if hasattr(rate, "tiers") else rate for rate in rates]
    return [f"{float(cell):g}" for cell in cells]


now = datetime.now(UTC)
table: dict[tuple[str, str], list[str]] = {}
for provider in providers:
    for model in provider.models if provider.id in PROVIDERS else []:
        price = model.get_prices(now)
        if not (getattr(price, "input_mtok", None) and getattr(price, "output_mtok", None)):
            continue
        for name in [model.id, *names(model.match)]:
            name = name.removeprefix("accounts/fireworks/models/")
            dated = re.sub(r"-(\d{4}-?\d\d-?\d\d|latest)$", "", name)
            if NOT_CHAT.search(name) or provider.id == "google" and not name.startswith("gemini"):
                continue
            if table.get((PROVIDERS[provider.id], dated)) != row(price):
                table[PROVIDERS[provider.id], name] = row(price)

lines = [
    f"# {now:%Y-%m-%d}: USD per million tokens, from Pydantic's genai-prices {version('genai-prices')} (MIT). Written by prices.py.",
    "# provider, model, input, cached input, cache write, output; then the prompt length above which four other rates hold",
]
lines += ["\t".join([*key, *cells]) for key, cells in sorted(table.items())]
Path(__file__).with_name("prices.tsv").write_text("\n".join(lines) + "\n")
