"""The graph, what each pass leaves of it, and the plan as users see it."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from support.arrays import TINY, seeds
from support.expressions import Expression
from support.outcomes import outcome
from support.processes import run_python

import ndreduce as nr
from ndreduce._core.tape import NO_REGISTER
from ndreduce._fuse import passes
from ndreduce._fuse.drawing import name_of
from ndreduce._fuse.nodes import NO_NODE, Graph, Node

X = np.ones((40, 30))
needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")


def errors(predicted, truth):
    d = predicted - truth
    return d.mean(0), d.std(0), np.abs(d).max(0)


def deviation(x):
    return abs(x - x.mean()).mean()


def explain(function, *arguments):
    return nr.fuse(function).explain(*(arguments or [X]))


def after(name, function, *arguments):
    return explain(function, *arguments)._history[name]


def listing(name, function, *arguments):
    """The nodes after a pass, but for those that only hand a statistic on."""
    graph = after(name, function, *arguments).graph
    return [name_of(graph, x) for _, x in graph if x.operation not in ("conclude", "result")]


def formula(name, function, *arguments):
    """The one result after a pass."""
    graph = after(name, function, *arguments).graph

    def write(node):
        arguments = ", ".join(write(graph[source]) for source in node.sources)
        return name_of(graph, node) + f"({arguments})" * bool(arguments)

    return write(graph[graph.outputs[0]])


def test_an_optional_argument_takes_four_bytes():
    graph = after("lower", np.sum).graph
    assert graph[1].arguments == (0, NO_NODE, NO_NODE)
    assert graph.arguments.itemsize == 4
    assert NO_NODE not in range(2**31)


def test_the_planner_imports_nothing_compiled():
    folder = Path(nr.__file__).parent
    files = (file.relative_to(folder.parent) for file in folder.glob("_fuse/**/[a-z]*.py"))
    planner = (file.with_suffix("") for file in files if file.stem not in ("runner", "functions"))
    modules = [".".join(file.parts) for file in planner]
    code = f"""
        import importlib, sys, types
        sys.modules["ndreduce"] = package = types.ModuleType("ndreduce")  # without its __init__
        package.__path__ = [{str(folder)!r}]
        for name in {modules}:
            importlib.import_module(name)
        ours = [module for name, module in sys.modules.items() if name.startswith("ndreduce.")]
        print(*{{module.__file__.rpartition(".")[2] for module in ours}})
    """
    assert run_python(code, imports="") == "py"


def test_the_passes_in_order():
    names = ("lower", "fold_constants", "simplify", "share", "prune", "schedule", "assign_scratch")
    assert explain(deviation).passes == names


def test_lower():
    found = listing("lower", lambda x: (x.std(), np.ptp(x)))
    assert found == ["x", "variance state", "std", "max state", "max", "min state", "min"]


def test_fold_constants():
    assert formula("lower", lambda x: x + 2) == "add(x, cast(2))"
    assert formula("fold_constants", lambda x: x + 2) == "add(x, 2.0)"
    assert formula("fold_constants", lambda x, k: x + k, X, 2) == "add(x, cast(k))"


@pytest.mark.parametrize(
    ("function", "simplified"),
    [
        (lambda x: 1 * x * 1 / 1 - 0 + -0.0, "x"),
        (lambda x: np.negative(-x), "x"),
        (lambda x: x * x, "square(x)"),
        (lambda x: abs(-x) ** 2, "square(x)"),
        (lambda x: x + 0, "add(x, 0.0)"),  # -0 would stay -0
        (lambda x: x - -0.0, "subtract(x, -0.0)"),
        (lambda x: x * 0, "multiply(x, 0.0)"),  # NaN would go
        (lambda x: x - x, "subtract(x, x)"),
        (lambda x: 1 / x, "divide(1.0, x)"),
        (lambda x: 0 - x, "subtract(0.0, x)"),
        (lambda x: np.sqrt(x) ** 2, "square(sqrt(x))"),
    ],
)
def test_simplify_is_exact(function, simplified):
    assert formula("simplify", function) == simplified
    x = np.array([0.0, -0.0, 2.0, -3.0, np.inf, -np.inf, np.nan, 5e-324])
    assert repr(outcome(nr.fuse(function), x).result) == repr(outcome(function, x).result)


def test_simplify_knows_that_unsigned_integers_wrap():
    assert formula("simplify", lambda x: abs(-x), X.astype("u1")) == "absolute(negative(x))"


def test_simplify_leaves_complex_values():
    assert formula("simplify", lambda x: x * 1, X * 1j) == "multiply(x, (1+0j))"


def test_share_expressions():
    def function(x):
        return np.exp(x) + np.exp(x)

    assert listing("simplify", function) == ["x", "exp", "exp", "add"]
    assert listing("share", function) == ["x", "exp", "add"]


def test_share_states():
    found = listing("share", lambda x: (x.var(), x.std(ddof=1), x.max(), x.argmax(), x.max(0)))
    assert [name for name in found if "state" in name] == [
        *("variance state", "argmax state", "max state")
    ]


def test_share_tells_constants_apart_by_their_bits():
    row = np.arange(30.0)
    found = listing("prune", lambda x: (x * 0.0, x * -0.0, x * 0, x + row, x - row))
    assert found == ["x", "0.0", "multiply", "-0.0", "multiply", "constant", "add", "subtract"]


def test_prune():
    def function(x, unused):
        np.exp(x).sum()
        return -x

    assert "exp" in listing("share", function, X, X)
    assert listing("prune", function, X, X) == ["x", "unused", "negative"]


def test_schedule():
    assert after("prune", deviation).sweeps == []
    first, second = after("schedule", deviation).sweeps
    assert [each.operation for each in first.instructions] == ["load", "reduce", "project"]
    operations = [each.operation for each in second.instructions]
    assert operations == ["load", "scalar", "call", "call", "reduce", "project"]


def test_assign_scratch():
    def function(x):
        y = x
        for _ in range(50):
            y = np.sin(y)
        return (x + y).sum()

    assert after("schedule", function).sweeps[0].registers == ()
    registers = after("assign_scratch", function).sweeps[0].registers
    assert set(registers) == {NO_REGISTER, 0, 1, 2}
    assert registers.count(registers[0]) == 1  # x is needed to the end


@given(seeds)
def test_every_pass_leaves_a_sound_graph(seed):
    expression = Expression(np.random.default_rng(seed), TINY)
    plan, error, _ = outcome(explain, expression.function, *expression.arguments)
    assert error in (None, TypeError)  # it may run unfused
    for name in () if error else plan.passes:
        plan._history[name].verify()
        assert plan.to_dot(after=name).startswith("digraph")


def test_verification_catches_a_broken_pass(monkeypatch):
    def broken(compilation):
        compilation.graph = Graph([Node("cast", (1,), X.dtype, ())], [0])

    monkeypatch.setattr(passes, "PASSES", (broken,))
    with pytest.raises(AssertionError, match="arguments of node 0"):
        passes.run_passes(passes.Compilation(Graph()), verify=True)
    monkeypatch.setitem(nr._native.BUILD, "mode", "debug")
    with pytest.raises(AssertionError, match="arguments of node 0"):
        nr.fuse(np.sum)(X)


@pytest.mark.parametrize(
    ("function", "count"),
    [
        (lambda x: x.shape, 0),
        (lambda x: errors(x, x + 1), 1),
        (lambda x: np.sqrt((x**2).mean()) / x.max(), 1),
        (lambda x: (x + 1, x.sum(0)), 1),
        (lambda x: x.mean(0).std(), 1),  # the second reads only the means
        (deviation, 2),
        (lambda x: (x - x.mean(0)) / x.std(0), 2),
        (lambda x: (x.sum(0), x.sum(1), x.max(0), x.max(1)), 2),
        (lambda x: (x.sum(0), (x - x.mean()).max(0)), 2),  # the sum waits for the max
        (lambda x: (x.sum(), (x - x.mean(0)).max()), 2),
        (lambda x: (x.sum(1), (x - (x - x.mean(0)).max(1, keepdims=True)).sum(0)), 3),
        (lambda x: deviation(x / x.max()), 3),
    ],
)
def test_the_fewest_sweeps(function, count):
    assert len(explain(function).sweeps) == count


def test_the_picture_in_the_docs_has_the_boxes_of_its_plan():
    def outliers(x, limit):
        z = (x - x.mean(0)) / x.std(0)
        return (np.abs(z) > limit).sum(0)

    dot = explain(outliers, np.empty((100_000, 3)), 3.0).to_dot()
    svg = ElementTree.parse(Path(__file__).parents[2] / "docs/images/fuse.svg")
    drawn = [
        "\\n".join(text.text for text in group.findall("{*}text"))
        for group in svg.findall(".//{*}g[@class='node']")
    ]
    assert sorted(drawn) == sorted(re.findall(r'\[label="(.*?)"', dot))


def test_the_text():
    plan = explain(errors, X, X.astype("f4"))
    assert str(plan) == f"errors: 1 sweep\n{plan.sweeps[0]}"
    assert "predicted, truth (14,400 bytes)" in plan.sweeps[0]
    assert "makes    mean, std, max" in plan.sweeps[0]
    assert "bytes of tiles" in plan.sweeps[0]


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (deviation, "because  it needs the mean of sweep 1"),
        (lambda x: (x.sum(0), x.sum(1)), "because  it reduces other axes"),
        (lambda x: (x.sum(), (x + np.ones((2, 1, 1))).sum()), "because  it has another shape"),
        (lambda x: x - x.mean(0), "reads    x, mean ("),
        (lambda x: x / np.ptp(x, 0), "reads    x, [max, min] ("),
        (lambda x: np.average(x, 0, x.max(1)), "reads    x, max ("),
    ],
)
def test_what_the_second_sweep_says(function, words):
    assert words in explain(function).sweeps[1]


def test_the_drawing():
    plan = explain(deviation)
    assert plan.to_dot().count("subgraph cluster") == 2
    assert "subgraph" not in plan.to_dot(after="prune")
    assert "result" not in plan.to_dot()
    assert "conclude" not in plan.to_dot()
    with pytest.raises(ValueError, match="the passes are lower, "):
        plan.to_dot(after="trace")


@needs_dot
def test_graphviz_finds_every_box_labelled():
    plan = explain(lambda x: (np.average(x - x.mean(0), 0, x.max(1)), x + 1, (x + 1).sum(1)))
    for name in plan.passes:
        plain = subprocess.check_output(["dot", "-Tplain"], input=plan.to_dot(name), text=True)
        assert plain.count("\nnode ") == plan.to_dot(name).count("fillcolor")


@needs_dot
@pytest.mark.parametrize("name", ['a"]; b [label="', "back\\", "\\N", "<b>&amp;", "größe {|}"])
def test_names_are_escaped(name):
    def function(**arrays):
        return arrays[name].sum()

    function.__name__ = name
    svg = nr.fuse(function).explain(**{name: X})._repr_svg_()
    texts = [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert texts.count(name) == 2


def test_notebooks_show_the_text_without_graphviz(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    plan = explain(deviation)
    assert plan._repr_svg_() is None
    assert repr(plan) == str(plan)
