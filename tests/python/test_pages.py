import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest

import systolic

A = np.array([[1, 2], [3, 4]])
MARKUP = '"><script>alert(1)</script>&amp;'
RESULTS = {
    "product": lambda: systolic.matmul(A, A),
    "opencl": lambda: systolic.matmul(A, A, engine="opencl"),
    "graph": lambda: systolic.graph("apsp", A),
    "net": lambda: systolic.net([systolic.Gemm(MARKUP, 2, 3, 4)]),
    "sweep": lambda: systolic.sweep("resnet18"),
}


def tags_of(text):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(text)
    return tags


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])


@pytest.mark.parametrize("kind", RESULTS)
def test_a_notebook_gets_the_page_in_a_sandbox(kind, tmp_path):
    result = RESULTS[kind]()
    [(tag, attributes)] = tags_of(result._repr_html_())
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    result.save_html(tmp_path / "page.html")
    assert attributes["srcdoc"] == (tmp_path / "page.html").read_text("utf-8")
    assert data_of(attributes["srcdoc"])


def test_a_products_page_has_the_programs_recording(program):
    settings = {"array": "1x2", "dataflow": "ws", "dram_bandwidth": 4, "trace_ticks": "3:30"}
    program.output(a=A, b=A, html="page.html", **settings)
    expected = data_of((program.folder / "page.html").read_text("utf-8"))
    assert (
        data_of(systolic.matmul(A, A, **settings).to_html())["recording"] == expected["recording"]
    )


def test_making_the_page_writes_no_trace_again(tmp_path):
    result = systolic.matmul(A, A, vcd=tmp_path / "trace.vcd")
    (tmp_path / "trace.vcd").unlink()
    result.to_html()
    assert not list(tmp_path.iterdir())


def test_the_page_never_shows_another_product():
    a = A.copy()
    result = systolic.matmul(a, a)
    a += 1
    with pytest.raises(systolic.RunError, match="changed after the run"):
        result.to_html()
