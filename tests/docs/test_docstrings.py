"""help() is enough to use anything public: each docstring has its sections and its parameters."""

import inspect
import pickle
import pydoc
import re

import pytest
from support.processes import run_python
from support.public import HOSTS, public

import ndreduce as nr
from ndreduce._api.docstrings.statistics import MEANINGS
from ndreduce._api.docstrings.template import Template
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import offered

PUBLIC = public()
# A user makes an Accumulator, and is given the objects of the other classes.
CALLED = [x for x, each in PUBLIC.items() if inspect.isroutine(each) or each is nr.Accumulator]


def sections(thing):
    summary, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(thing), flags=re.MULTILINE)
    return {"": summary, **dict(zip(rest[::2], rest[1::2], strict=True))}


def entries(section):
    """The type of each name. Each entry must have some text."""
    found = {}
    for head, text in re.findall(r"^(\S.*)\n?(.*)", section, re.MULTILINE):
        assert text.startswith("    "), head
        names, _, kind = head.partition(" : ")
        found |= dict.fromkeys(names.split(", "), kind)
    return found


def parameters(function):
    every = inspect.signature(function).parameters.values()
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return {stars.get(x.kind, "") + x.name: x for x in every if x.name != "self"}


def test_the_search_finds_what_is_made_or_wrapped():
    made = {"std", "GroupBy.count", "GroupBy.cumsum", "Rolling.sem", "Plan.to_dot", "Fused.explain"}
    made |= {"pandas.SeriesGroupBy.mad", "xarray.Accessor.regression", "xarray.Coarsen.mean"}
    absent = {"pandas", "xarray"} - {*HOSTS}
    assert {name for name in made if name.partition(".")[0] not in absent} <= {*CALLED}


@pytest.mark.parametrize("name", PUBLIC)
def test_sections(name):
    found = sections(PUBLIC[name])
    assert found[""].strip().split("\n\n")[0].count("\n") == 0, "the summary is one line"
    assert ">>>" in found["Examples"]
    assert inspect.isclass(PUBLIC[name]) or found["Returns"].strip()
    assert not re.search(r"\{(name|meaning)\}", PUBLIC[name].__doc__)


@pytest.mark.parametrize("name", CALLED)
def test_parameters_are_those_of_the_signature(name):
    found, wanted = sections(PUBLIC[name]), parameters(PUBLIC[name])
    described = entries(found.get("Parameters", ""))
    assert described.keys() == wanted.keys()
    if "run by ndreduce's kernels" not in found[""]:  # a host documents the types of its own
        assert [*described] == [*wanted]
        for key, kind in described.items():
            has_default = wanted[key].default is not inspect.Parameter.empty
            assert kind and bool(re.search(", (default |optional)", kind)) == has_default, key


@pytest.mark.parametrize(
    "result",
    [
        nr.describe([1], stats=(*offered(Walk.DESCRIBE), "p2.5")),
        nr.regression([1], [1]),
        nr.sigma_clipped_stats([1]),
        nr.top_k([1], 1),
    ],
    ids=lambda result: type(result).__name__,
)
def test_fields_are_described(result):
    for field in result._fields:
        assert not getattr(type(result), field).__doc__.startswith("Alias for field")


def test_each_statistic_has_a_meaning():
    assert {*offered(Walk.DESCRIBE)} <= MEANINGS.keys()


@pytest.mark.parametrize("name", nr.__all__)
def test_help_and_source(name):
    function = getattr(nr, name)
    page = pydoc.render_doc(function, renderer=pydoc.plaintext)
    assert f"{function.__name__}(" in page and "Examples" in page
    if not inspect.isclass(function):
        assert all(each in inspect.getsource(function) for each in parameters(function))


def test_a_template_completes_a_docstring_and_wraps_nothing():
    template = Template("""
    Parameters
    ----------
    unused : int
        Not in the signature.
    b : str
        Shared.
    a : int
        Overridden.

    Returns
    -------
    int
        Inherited.
    """)

    def function(a, *rest, b="x", c=None):
        """Summary.

        Parameters
        ----------
        c : float
            Its own.
        *rest : tuple
            More.
        a : bool
            Its own too.
        """

    assert template(function) is function
    assert function.__doc__ == (
        "Summary.\n\nParameters\n----------\na : bool\n    Its own too.\n*rest : tuple\n    More.\n"
        'b : str, default "x"\n    Shared.\nc : float, optional\n    Its own.\n\n'
        "Returns\n-------\nint\n    Inherited.\n"
    )


def test_the_method_for_a_percentile_pickles():
    assert pickle.loads(pickle.dumps(nr.groupby([0, 0]).p2_5))([0, 40]) == [1]


def test_all_works_without_docstrings():
    program = "".join(f"import ndreduce.{host}\n" for host in HOSTS)
    program += "print(nr.std([1, 3]), nr.groupby([0, 0]).p50([0, 4]), nr.describe([3]).mean)"
    assert run_python(program, PYTHONOPTIMIZE="2") == "1.0 [2.] 3.0"
