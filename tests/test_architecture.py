"""The shape of the source, as docs/architecture.md describes it."""

import ast
import re
import runpy
from collections import Counter
from graphlib import TopologicalSorter

import pytest
from support import ROOT, A, Z

import parbleu
from parbleu.cli import main
from parbleu.metrics.registry import METRICS

SOURCE = ROOT / "src"
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in SOURCE.rglob("*.py")
}


def imported_by(tree):
    """Every import counts: those in functions, those for type checkers, and Cython's."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = node.module.removeprefix("cython.cimports.")
            for alias in node.names:
                inner = f"{package}.{alias.name}"
                yield inner if inner in MODULES else package


def test_no_files_import_each_other_in_a_circle():
    graph = {name: MODULES.keys() & set(imported_by(tree)) for name, tree in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES) > 100


def test_the_core_has_no_list_comprehension():
    """Out of memory, the code that Cython 3.3 makes of one frees an item twice."""
    core = {name: ast.walk(tree) for name, tree in MODULES.items() if ".core." in name}
    assert core
    assert [name for name, nodes in core.items() if ast.ListComp in map(type, nodes)] == []


def test_each_types_name_means_one_thing():
    """The drop-ins aside, whose names are the other tools'."""
    names = Counter(
        name
        for module, tree in MODULES.items()
        for node in tree.body
        for name in defined_by(node)
        if re.fullmatch(r"[A-Z]\w*[a-z]\w*", name) and ".compat" not in module
    )
    assert [name for name, uses in names.items() if uses > 1] == []


def defined_by(node):
    targets = getattr(node, "targets", [getattr(node, "target", None)])
    is_type_variable = "TypeVar(" in ast.unparse(node)[:80]
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    return [node.name] if isinstance(node, ast.ClassDef) else [] if is_type_variable else names


@pytest.mark.parametrize("kind", METRICS.values())
def test_a_metric_shows_only_its_documented_methods(kind):
    metric, manual = kind(), (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    public = [name for name in dir(metric) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"`{name}[`(=]", manual)] == []


def test_a_new_metric_is_one_module_and_one_line(monkeypatch, tmp_path, capsys):
    kind = runpy.run_path(ROOT / "examples" / "new_metric.py")["WordRecall"]
    monkeypatch.setitem(METRICS, "recall", kind)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ref").write_text(f"{A}\n{Z}\n今天下雨\n", encoding="utf-8")
    (tmp_path / "hyp").write_text("THE RED boat\nwe ate\n今天\n", encoding="utf-8")

    def printed(words):
        assert main(words) == 0
        return capsys.readouterr().out

    score, signature = printed(
        ["score", "ref", "-i", "hyp", "-m", "recall", "--recall-lowercase"]
    ).split("\n")[:2]
    assert score == f"Recall = {100 * (3 + 2 + 2) / (5 + 6 + 4):.2f}"
    assert printed(["score", "ref", "-i", "hyp", "--signature", signature]).startswith(score)
    assert (
        printed(["score", "ref", "-i", "hyp", "-m", "recall", "-sl", "-b"])
        == "20.00\n33.33\n50.00\n"
    )
    assert "100.00 ± 0.00" in printed(
        ["compare", "ref", "-i", "hyp", "ref", "-m", "recall", "--html", "r.html"]
    )
    assert '"score": 20.0' in printed(
        ["score", "ref", "-i", "hyp", "-m", "recall", "-sl", "-f", "json"]
    )
    total = parbleu.RunningTotal("recall")
    total.update(["we ate"], [Z])
    assert total.compute().score == pytest.approx(100 / 3)
    assert parbleu.mbr_select(["we", Z, "ate"], "recall") == 1
