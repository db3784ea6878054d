"""Compile the recursion ahead of its first use: python -m bothways.dynamic.warming."""

from bothways.dynamic.components import Seasonal, Trend


def warm_up() -> None:
    """Run each compiled loop once."""
    run = (Trend(discount=0.9) + Seasonal(period=2, discount=0.9)).filter([1, 2, 4, 3])
    run.table()
    run.smooth().path()


if __name__ == "__main__":
    warm_up()
