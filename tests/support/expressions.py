"""Random NumPy functions, written as source, with arguments for them.

NumPy runs each line as it is drawn. A rounded reduction differs from NumPy's in its last bits, so
values that depend on one go only through steps that cannot magnify the difference much.
"""

import math
import warnings

import numpy as np

import ndreduce as nr

from . import values
from .arrays import DTYPES, pick, random_axis, random_shape, scramble, summary
from .calls import REDUCTIONS, native_dtypes, takes

NUMBERS = (True, 0, 1, 2, 3, -1, 300, 0.5, 1.0, -0.0, -2.5, 2j)
SMOOTH = (
    *("{} + {}", "{} - {}", "-{}", "abs({})", "np.real({})", "np.imag({})", "np.conj({})"),
    *("{} * 0.5", "{} / 4", "{} * 1"),
)
ANY = (
    *SMOOTH,
    *(f"{{}} {symbol} {{}}" for symbol in ("*", "/", "//", "%", "&", "|", "^", "<", ">=", "!=")),
    *("{0} * {0}", "{} ** 2", "~{}", "np.sqrt({})", "np.floor({})", "np.sign({})", "np.isnan({})"),
    *("np.maximum({}, {})", "np.fmin({}, {})", "np.logical_or({}, {})", "divmod({}, {})[1]"),
    *("np.where({}, {}, {})", "np.where({} > 1, {}, {})", "np.clip({}, {}, {})"),
    *(f"{{}}.astype('{dtype}')" for dtype in ("?", "f4", "f8", "c16")),
)
METHODS = [name for name in REDUCTIONS if hasattr(np.ndarray, name)]
ROUNDED = ("sum", "mean", "var", "std", "average", "prod")


class Expression:
    """`function(*arguments)` returns a tuple; `slack` has the absolute error allowed in each."""

    def __init__(self, rng, sizes=None, steps=10):
        self.rng, self.lines = rng, []
        shape = random_shape(rng, sizes)
        self.arguments = [self.array(shape), self.array(shape), self.array(self.narrowed(shape))]
        self.arguments += [pick(rng, NUMBERS), pick(rng, DTYPES).type(2)]
        self.known = dict(zip("abcpq", self.arguments, strict=True))
        self.errors = dict.fromkeys(self.known, 0.0)
        while len(self.lines) < steps:
            self.add(*(self.reduction() if rng.random() < 0.3 else self.elementwise()))
        returned = [*self.known][-1:] + [self.name() for _ in range(rng.integers(4))]
        self.slack = [self.errors[name] for name in returned]
        body = [*self.lines, f"return {', '.join(returned)},"]
        self.source = "\n    ".join(["def function(a, b, c, p, q):", *body])
        names = {"np": np, "nr": nr}
        exec(self.source, names)
        self.function = names["function"]

    def __str__(self):
        return f"{self.source}\n{', '.join(map(summary, self.arguments))}"

    def array(self, shape):
        dtype = pick(self.rng, pick(self.rng, (DTYPES, DTYPES, (np.dtype("f8"),))))
        return scramble(self.rng, np.asarray(values.few(self.rng, shape, dtype), dtype))

    def narrowed(self, shape):
        return [pick(self.rng, (1, n)) for n in shape[self.rng.integers(len(shape) + 1) :]]

    def name(self):
        names = [*self.known]
        return pick(self.rng, pick(self.rng, (names, names[-3:])))

    def elementwise(self):
        names = [self.name() for _ in range(3)]
        error = sum(self.errors[name] for name in names)
        if self.rng.random() < 0.3:
            names[self.rng.integers(1, 3)] = f"({pick(self.rng, NUMBERS)})"
        return pick(self.rng, SMOOTH if error else ANY).format(*names), error, bool(error)

    def reduction(self):
        rng, name = self.rng, self.name()
        value, error = np.asarray(self.known[name]), self.errors[name]
        function = pick(rng, ("mean", "std", "max") if error else REDUCTIONS)
        rounded = function.removeprefix("nan") in ROUNDED and not (
            function.endswith(("sum", "prod")) and value.dtype.kind in "biu"
        )
        if value.dtype not in native_dtypes(function) or (rounded and function.endswith("prod")):
            return None, 0, False
        axis = random_axis(rng, value.ndim, several="arg" not in function)
        options = f"axis={axis}, keepdims={rng.random() < 0.6}"
        if takes(function, "ddof"):
            options += f", ddof={pick(rng, (0, 1))}"
        forms = [f"np.{function}({name}, ", f"nr.{function}({name}, "]
        forms += [f"{name}.{function}("] * (function in METHODS)
        if rounded:  # NumPy's error grows with the length, so short floats are widened for it
            if value.dtype.char in "efF":
                forms = [
                    form.replace(f"({name},", f"({name} * np.float64(1),") for form in forms[:2]
                ]
            largest = float(np.abs(value[np.isfinite(value)].astype(complex)).max(initial=1))
            scale = largest**2 if "var" in function else largest
            error = 2 * error + 1e-11 * scale * (value.size if "sum" in function else 1)
        return f"{pick(rng, forms)}{options})", error, rounded

    def add(self, text, error, rounded):
        """Keep a line only if NumPy accepts it."""
        if text is None:
            return
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                value = eval(text, {"np": np, "nr": nr}, self.known)
        except (TypeError, ValueError, ArithmeticError, AttributeError):
            return
        if "**" in text and type(value) is np.int8:
            return  # perhaps of a 0-d boolean array: a documented difference
        if not isinstance(value, np.ndarray | np.generic) or value.size > 2**21:
            return
        if rounded and value.size:  # one more rounding, of a result that may be much larger
            error += 1e-14 * float(np.abs(value[np.isfinite(value)].astype(complex)).max(initial=0))
        if math.isfinite(error):
            name = f"v{len(self.lines)}"
            self.lines.append(f"{name} = {text}")
            self.known[name], self.errors[name] = value, error
