"""A program that is slow to start and quick to answer. It works with and without `worker: true`."""

import json
import sys

import pandas as pd


def total(prices: list[float], on: dict[str, bool]) -> float:
    """Sums the prices, after the cleaning steps that are on."""
    series = pd.Series(prices)
    if on["dedupe"]:
        series = series.drop_duplicates()
    if on["clip"]:
        series = series.clip(upper=series.iloc[0])
    return float(series.sum())


for line in sys.stdin:
    request = json.loads(line)
    output = total(request["input"], request["components"])
    print(json.dumps({"output": output}), flush=True)
