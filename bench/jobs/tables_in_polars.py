"""The steps of tables.py in Polars. `p` is the job's frame, and `c` is `pl.col`."""

from typing import Any

from .job import Names, Port


def converted(frame: Any) -> Names:
    import polars as pl

    labelled = frame.reset_index() if any(frame.index.names) else frame
    return {"pl": pl, "c": pl.col, "p": pl.from_pandas(labelled).rechunk()}


def factors(data: Names) -> Names:
    names = converted(data["df"])
    return names | {"s": names["c"]("signal")}


def features(data: Names) -> Names:
    names = converted(data["df"])
    pl, c, p, numeric = names["pl"], names["c"], names["p"], data["numeric"]
    x = c(numeric)

    def by(*columns: Any, **named: Any) -> Any:
        return p.group_by("customer").agg(*columns, **named).sort("customer")

    def numbered(*columns: Any) -> list[Any]:
        return [column.name.suffix(f"_{i}") for i, column in enumerate(columns)]

    def summary() -> Any:
        quartiles = (x.quantile(q, "linear") for q in (0.25, 0.5, 0.75))
        return p.select(numbered(x.count(), x.mean(), x.std(), x.min(), x.max(), *quartiles))

    def row_std() -> Any:
        rows = p.select(x, m=pl.mean_horizontal(x), n=pl.sum_horizontal(x.is_not_null()))
        return rows.select((pl.sum_horizontal((x - c("m")) ** 2) / (c("n") - 1)).sqrt())

    helpers = {each.__name__: each for each in (by, numbered, summary, row_std)}
    return names | helpers | {"numeric": numeric, "X": x, "a": c("amount")}


def ticks(data: Names) -> Names:
    names, busiest = converted(data["df"]), converted(data["busiest"])
    frames = {"p": names["p"].set_sorted("time"), "b": busiest["p"].set_sorted("time")}
    return names | frames | {"P": names["c"]("price"), "S": names["c"]("size")}


def queries(data: Names) -> Names:
    names = converted(data["df"])

    def by(keys: str, *columns: Any) -> Any:
        return names["p"].group_by(*keys).agg(*columns).drop(*keys)

    return names | {name: names["c"](name) for name in "xyz"} | {"by": by}


FACTORS = Port(
    factors,
    {
        "momentum": "p.select(c('close').pct_change(21).over('ticker'))",
        "forward return": "p.select(c('ret').shift(-1).over('ticker'))",
        "volatility": "p.select(c('ret').rolling_std(63, min_samples=40).over('ticker'))",
        "average volume": "p.select(c('volume').rolling_mean(20).over('ticker'))",
        "trend": "p.select(c('close').ewm_mean(span=26).over('ticker'))",
        "drawdown": "p.select(c('close') / c('close').cum_max().over('ticker') - 1)",
        "winsorize": (
            "p.select(s.clip(s.quantile(0.01, 'linear').over('date')"
            ", s.quantile(0.99, 'linear').over('date')))"
        ),
        "z-score": "p.select((s - s.mean().over('date')) / s.std().over('date'))",
        "sector neutral": "p.select(s - s.median().over('date', 'sector'))",
        "rank": "p.select(s.rank().over('date') / s.count().over('date'))",
        "rank IC": (
            "p.drop_nulls(['signal', 'ret']).group_by('date')"
            ".agg(pl.corr('signal', 'ret', method='spearman')).sort('date')"
        ),
        "bucket returns": (
            "p.group_by('date', 'bucket').agg(c('ret').mean()).sort('date', 'bucket')"
            ".drop('bucket')"
        ),
        "dispersion": "p.group_by('date').agg(c('ret').std()).sort('date')",
        "stock summary": (
            "p.group_by('ticker').agg(a=c('ret').mean(), b=c('ret').std(), c=c('ret')"
            ".skew(bias=False), d=c('ret').count()).sort('ticker')"
        ),
    },
)
FEATURES = Port(
    features,
    {
        "summary": "summary()",
        "impute": "p.select(X.fill_null(X.median()))",
        "collinearity": (
            "p.select((pl.corr(x, y)"
            ".alias(x + y) for i, x in enumerate(numeric) for y in numeric[:i]))"
        ),
        "row statistics": "row_std()",
        "customer statistics": (
            "by(numbered(X.mean(), X.std(), X.min(), X.max(), X.last(ignore_nulls=True)))"
        ),
        "customer profile": "by(s=a.sum(), t=a.median(), v=pl.len(), l=c('when').max())",
        "merchants seen": "by(c('merchant').n_unique())",
        "latest statement": "by(X.last(ignore_nulls=True))",
        "changes": "p.select(X.diff().over('customer'))",
        "spent so far": "p.select(a.cum_sum().over('customer'))",
        "recent spending": "p.select(a.rolling_mean(3, min_samples=1).over('customer'))",
        "target encoding": "p.select(c('target').mean().over('merchant'))",
        "relative amount": "p.select(a / a.mean().over('region', 'product'))",
        "pivot": "p.pivot('product', index='region', values='amount', aggregate_function='mean')",
    },
)
TICKS = Port(
    ticks,
    {
        "tick changes": "p.select(P.diff().over('symbol'))",
        "minute bars": (
            "p.group_by_dynamic('time', every='1m', group_by='symbol').agg(o=P.first()"
            ", h=P.max(), l=P.min(), c=P.last())"
        ),
        "VWAP": (
            "p.group_by_dynamic('time', every='5m', group_by='symbol').agg(c('value')"
            ".sum() / S.sum())"
        ),
        "volume so far": "p.select(S.cum_sum().over('symbol'))",
        "volatility": "p.select(c('ret').rolling_std_by('time', '5m').over('symbol'))",
        "market volume": "p.select(S.rolling_sum_by('time', '1m'))",
        "market seconds": (
            "p.group_by_dynamic('time', every='1s').agg(S.sum(), c('spread').mean(), P.count())"
        ),
        "bad ticks": "b.select((P - P.rolling_median(51, center=True)).abs() > 0.05)",
        "typical spread": "b.select(c('spread').rolling_median_by('time', '30s'))",
        "decayed price": "b.select(P.ewm_mean_by('time', half_life='10s'))",
        "spread quantiles": (
            "p.group_by('symbol').agg((c('spread').quantile(q, 'linear')"
            ".alias(str(q)) for q in (0.5, 0.9, 0.99))).sort('symbol')"
        ),
        "day summary": (
            "p.group_by('symbol').agg(o=P.first(), h=P.max(), l=P.min(), v=S.sum()).sort('symbol')"
        ),
    },
)
QUERIES = Port(
    queries,
    {
        "few groups": "by('a', x.sum())",
        "two keys": "by('ab', x.sum())",
        "many groups": "by('c', x.sum(), z.mean())",
        "three means": "by('i', c(*'xyz').mean())",
        "three sums": "by('k', c(*'xyz').sum())",
        "median and std": "by('ij', z.median(), z.std().alias('s'))",
        "range": "by('c', x.max() - y.min())",
        "top two": "p.group_by('k').agg(z.top_k(2)).explode('z')",
        "r squared": "by('bi', pl.corr('x', 'y') ** 2)",
        "six keys": "by('abcijk', z.sum(), x.count())",
    },
)
