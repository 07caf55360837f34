"""The Python functions, also in a notebook."""

import shutil
import sys

import nbformat
import pandas as pd
from nbclient import NotebookClient

import harness
from tests.support import ROOT, traffic


def test_from_dataframes_to_predictions(tmp_path, capsys):
    flows, listed = traffic().drop(columns="attack"), pd.DataFrame({"network": ["10.3.0.0/16"], "class": ["=bot"]})
    made = harness.release(flows, labels=listed, out=tmp_path / "r", scheme="k-range:16", folds=2, quiet=True)
    assert (made.scheme, made.quality["accuracy"]) == ("k-range:16", 100)
    assert harness.audit(made, hosts=flows[["src"]], quiet=True).passed
    assert "holds only" in harness.audit(made, hosts=flows[["src"]][:3], quiet=True).objections[0]
    found = harness.predict(made, flows.rename(columns={"src": "a"}), column={"src": "a"}, labels=listed, quiet=True)
    assert list(found["class"] == "=bot") == list(flows.src.str.startswith("10.3."))
    assert capsys.readouterr().out == ""


def test_reproduce(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = harness.reproduce(only="generated-demo", schemes="drop", settings={"generated-demo.seed": "2"}, quiet=True)
    assert found.succeeded and set(found.results.scheme) == {"drop"} and not list(tmp_path.iterdir())
    assert found.comparison.verdict.value_counts().to_dict() == {"not run": 440}


def test_the_example_notebook_in_a_real_kernel(tmp_path, monkeypatch):
    for variable in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.setenv("JUPYTER_PATH", f"{sys.prefix}/share/jupyter")
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    notebook = nbformat.read(folder / "quickstart.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    text = "".join(output.get("text") or output["data"]["text/plain"] for output in outputs)
    assert all(words in text for words in ("recommended", "PASSED", "of 2000 labelled rows"))
