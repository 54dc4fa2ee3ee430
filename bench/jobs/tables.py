"""Four jobs in pandas, written after public code. Their steps were not chosen to suit ndreduce, and
each is ported by adding the `.nr` that it shows. No step changes its input."""

from typing import Any

import numpy as np
import pandas as pd

from . import tables_in_polars as in_polars
from .job import Job, Names, marked


def with_gaps(random: np.random.Generator, values: Any, share: float) -> Any:
    return np.where(random.random(values.shape) < share, np.nan, values)


def names(prefix: str, count: int) -> Any:
    return pd.Index([f"{prefix}{i:04}" for i in range(count)])


def factors(days: int = 504, stocks: int = 1000) -> Names:
    """Equity factor research on a long panel, sorted by date and then ticker."""
    random = np.random.default_rng(0)
    levels = pd.bdate_range("2020-01-01", periods=days), names("T", stocks)
    moves = random.normal(0, 0.01, (days, 1)) + random.standard_t(4, (days, stocks)) * 0.015
    df = pd.DataFrame(
        {
            "sector": names("S", 11)[np.tile(random.integers(11, size=stocks), days)],
            "close": (50 * np.exp(moves.cumsum(0))).round(2).ravel(),
            "volume": random.lognormal(12, 1, moves.size).astype(int),
            "ret": with_gaps(random, moves.ravel(), 0.01),
            "signal": with_gaps(random, random.standard_t(3, moves.size), 0.05),
            "bucket": random.integers(1, 6, moves.size),
        },
        pd.MultiIndex.from_product(levels, names=["date", "ticker"]),
    )
    listed = random.integers(days // 2, size=stocks) * (random.random(stocks) < 0.3)
    df = df[(np.arange(days)[:, None] >= listed).ravel()]
    return {"df": df}


FACTORS = {
    "momentum": "df.nr.groupby('ticker')['close'].pct_change(21)",
    "forward return": "df.nr.groupby('ticker')['ret'].shift(-1)",
    "volatility": "df.nr.groupby('ticker')['ret'].rolling(63, min_periods=40).std()",
    "average volume": "df.nr.groupby('ticker')['volume'].transform(lambda s: s.rolling(20).mean())",
    "trend": "df.nr.groupby('ticker')['close'].ewm(span=26).mean()",
    "drawdown": "df['close'] / df.nr.groupby('ticker')['close'].cummax() - 1",
    "winsorize": (
        "df.nr.groupby('date')['signal'].transform(lambda s: s.clip(*s.quantile([0.01, 0.99])))"
    ),
    "z-score": (
        "(df['signal'] - (g := df.nr.groupby('date')['signal']).transform('mean'))"
        " / g.transform('std')"
    ),
    "sector neutral": (
        "df['signal'] - df.nr.groupby(['date', 'sector'])['signal'].transform('median')"
    ),
    "rank": "df.nr.groupby('date')['signal'].rank(pct=True)",
    "rank IC": (
        "df.nr.groupby('date').apply(lambda d: d['signal'].corr(d['ret'], method='spearman'))"
    ),
    "bucket returns": "df.nr.groupby(['date', 'bucket'])['ret'].mean()",
    "dispersion": "df.nr.groupby('date')['ret'].std()",
    "stock summary": "df.nr.groupby('ticker')['ret'].agg(['mean', 'std', 'skew', 'count'])",
}


def features(customers: int = 40_000, rows: int = 500_000) -> Names:
    """Features for a credit model: float32 statements, sorted by a hashed customer id."""
    random = np.random.default_rng(0)
    ids = pd.Index(sorted(random.bytes(16).hex() for _ in range(customers)))
    numeric = [f"x{i}" for i in range(16)]
    df = pd.DataFrame(
        with_gaps(random, random.gamma(2, size=(rows, 16)), 0.1), columns=numeric, dtype="f4"
    )
    df = df.assign(
        customer=ids[np.sort(random.integers(customers, size=rows))],
        merchant=random.zipf(1.3, rows) % 20_000,
        product=pd.Categorical(names("P", 12)[random.integers(12, size=rows)]),
        region=names("R", 50)[random.integers(50, size=rows)],
        when=pd.Timestamp("2024") + pd.to_timedelta(random.integers(365, size=rows), "D"),
        amount=random.lognormal(3, 1, rows).round(2),
        target=(random.random(rows) < 0.2).astype("i1"),
    )
    return {"df": df, "numeric": numeric}


FEATURES = {
    "summary": "df[numeric].nr.describe()",
    "impute": "df[numeric].nr.fillna(df[numeric].nr.median())",
    "collinearity": "df[numeric].nr.corr()",
    "row statistics": "df[numeric].nr.std(axis=1)",
    "customer statistics": (
        "df.nr.groupby('customer')[numeric].agg(['mean', 'std', 'min', 'max', 'last'])"
    ),
    "customer profile": (
        "df.nr.groupby('customer').agg(spent=('amount', 'sum')"
        ", typical=('amount', 'median'), visits=('amount', 'size'), latest=('when', 'max'))"
    ),
    "merchants seen": "df.nr.groupby('customer')['merchant'].nunique()",
    "latest statement": "df.nr.groupby('customer')[numeric].last()",
    "changes": "df.nr.groupby('customer')[numeric].diff()",
    "spent so far": "df.nr.groupby('customer')['amount'].cumsum()",
    "recent spending": "df.nr.groupby('customer')['amount'].rolling(3, min_periods=1).mean()",
    "target encoding": "df['merchant'].nr.map(df.nr.groupby('merchant')['target'].mean())",
    "relative amount": (
        "df['amount'] / df.nr.groupby(['region', 'product'])['amount'].transform('mean')"
    ),
    "pivot": "df.nr.pivot_table('amount', 'region', 'product', aggfunc='mean')",
}


def ticks(rows: int = 1_500_000, symbols: int = 200) -> Names:
    """One day of trades in time order, with a time zone. A few symbols trade most."""
    random = np.random.default_rng(0)
    offsets = pd.to_timedelta(np.sort(random.integers(23_400 * 10**9, size=rows)))
    shares = 1 / np.arange(1, symbols + 1)
    which = random.choice(symbols, rows, p=shares / shares.sum())
    df = pd.DataFrame(
        {
            "symbol": names("T", symbols)[which],
            "price": (
                random.uniform(20, 500, symbols)[which]
                * np.exp(random.normal(0, 1e-5, rows).cumsum())
            ).round(2),
            "size": random.geometric(0.01, rows),
            "spread": random.gamma(2, 0.01, rows),
            "ret": random.standard_t(3, rows) * 1e-4,
        },
        (pd.Timestamp("2024-03-01 09:30", tz="America/New_York") + offsets).rename("time"),
    )
    df["value"] = df["price"] * df["size"]
    busiest = df[df["symbol"] == "T0000"]
    return {"pd": pd, "df": df, "busiest": busiest}


TICKS = {
    "tick changes": "df.nr.groupby('symbol')['price'].diff()",
    "minute bars": "df.nr.groupby('symbol')['price'].resample('1min').ohlc()",
    "VWAP": (
        "df.nr.groupby(['symbol', pd.Grouper(freq='5min')])[['value', 'size']].sum()"
        ".eval('value / size')"
    ),
    "volume so far": "df.nr.groupby('symbol')['size'].cumsum()",
    "volatility": "df.nr.groupby('symbol')['ret'].rolling('5min').std()",
    "market volume": "df['size'].nr.rolling('1min').sum()",
    "market seconds": (
        "df.nr.resample('1s').agg({'size': 'sum', 'spread': 'mean', 'price': 'count'})"
    ),
    "bad ticks": (
        "(busiest['price'] - busiest['price'].nr.rolling(51, center=True).median()).abs() > 0.05"
    ),
    "typical spread": "busiest['spread'].nr.rolling('30s').median()",
    "decayed price": "busiest['price'].nr.ewm(halflife='10s', times=busiest.index).mean()",
    "spread quantiles": "df.nr.groupby('symbol')['spread'].quantile([0.5, 0.9, 0.99])",
    "day summary": (
        "df.nr.groupby('symbol').agg(open=('price', 'first'), high=('price', 'max')"
        ", low=('price', 'min'), volume=('size', 'sum'))"
    ),
}


def queries(rows: int = 2_000_000, few: int = 100) -> Names:
    """The ten kinds of question of h2o's db-benchmark, on unsorted rows."""
    random, many = np.random.default_rng(0), rows // few

    def labels(count: int) -> Any:
        return pd.Categorical.from_codes(random.integers(count, size=rows), names("id", count))

    df = pd.DataFrame({"a": labels(few), "b": labels(few), "c": labels(many)})
    for column, count in {"i": few, "j": few, "k": many, "x": 5, "y": 15}.items():
        df[column] = random.integers(1, count + 1, rows, "i4")
    df["z"] = random.uniform(0, 100, rows).round(6)
    return {"df": df}


QUERIES = {
    "few groups": "df.nr.groupby('a').agg({'x': 'sum'})",
    "two keys": "df.nr.groupby(['a', 'b']).agg({'x': 'sum'})",
    "many groups": "df.nr.groupby('c').agg({'x': 'sum', 'z': 'mean'})",
    "three means": "df.nr.groupby('i')[['x', 'y', 'z']].mean()",
    "three sums": "df.nr.groupby('k')[['x', 'y', 'z']].sum()",
    "median and std": "df.nr.groupby(['i', 'j']).agg({'z': ['median', 'std']})",
    "range": "df.nr.groupby('c').agg({'x': 'max', 'y': 'min'}).eval('x - y')",
    "top two": "df[['k', 'z']].nr.sort_values('z', ascending=False).nr.groupby('k').head(2)",
    "r squared": "df.nr.groupby(['b', 'i'])[['x', 'y']].corr().xs('x', level=2)['y'] ** 2",
    "six keys": "df.nr.groupby(['a', 'b', 'c', 'i', 'j', 'k']).agg({'z': 'sum', 'x': 'count'})",
}


def steps(lines: dict[str, str]) -> dict[str, tuple[str, str]]:
    return {step: marked(line) for step, line in lines.items()}


JOBS = {
    "factors": Job(
        factors, steps(FACTORS), 1e-9, in_polars.FACTORS, ("average volume", "winsorize", "rank IC")
    ),
    "features": Job(features, steps(FEATURES), 1e-4, in_polars.FEATURES),
    "ticks": Job(ticks, steps(TICKS), 1e-9, in_polars.TICKS),
    "queries": Job(queries, steps(QUERIES), 1e-9, in_polars.QUERIES),
}
