"""A user's script, written against the first release: every public name, keyword and attribute.

It runs on that release too. Add to it, but change nothing in it. It writes into the current folder.
"""

import json
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import scipy.sparse
from reports import differences

import systolic
from systolic import Conv, Gemm, Layers, Simulator

STORED = Path(__file__).parent / "stored"
REPORTS = json.loads((STORED / "reports.json").read_text())
A, B = np.array([[1, 2], [3, 4]]), np.array([[5, 6], [7, 8]])
C = [[19, 22], [43, 50]]
MEMORY = {"sram_kb": (0.25, 0.25, 0.5), "dram_bandwidth": 1.5, "dram_latency": 3, "clock_mhz": 500}
CHIP = {"preset": "edge", "config": STORED / "chip.cfg", "overlap": False, "readout": "parallel"}
CHIP |= {"clock_mhz": 100, "energy_table": "prices.cfg", "dtype": np.int32, "threads": 1}
ARRAY = {"array": (2, 2), "dataflow": "ws", **MEMORY, **CHIP}
OPENCL = {"kernel": "multipass", "device": 0, "chunk_bytes": 64, "slice": 1, "fma": False}


def check_report(result: object, name: str) -> None:
    assert list(differences(REPORTS[name], result.report)) == []
    assert result.summary.rstrip() == repr(result) != ""
    assert isinstance(result.notes, list)
    result.save_html("page.html")
    assert Path("page.html").read_text() == result.to_html() != ""
    assert result._repr_html_().startswith("<iframe")


def error_of(action: object, *arguments: object, **keywords: object) -> Exception | None:
    try:
        action(*arguments, **keywords)
    except Exception as error:
        return error
    return None


def products() -> None:
    result = systolic.matmul(A, B)
    values, report = result
    assert isinstance(result, systolic.ProductResult)
    assert values.tolist() == result.values.tolist() == np.asarray(result).tolist() == C
    assert (values.dtype, result.present, report) == (np.int64, None, result.report)
    check_report(result, "product.json")

    assert systolic.matmul(A, B, "tropical").values.tolist() == [[6, 7], [8, 9]]
    assert systolic.matmul(a=[1, 2], b=B, semiring="arithmetic").values.tolist() == C[0]
    assert systolic.matmul(A, B, engine="rtl", check=["fast"], **ARRAY).values.tolist() == C
    assert systolic.matmul(A, B, engine="opencl", check="none", **OPENCL).values.tolist() == C
    assert systolic.matmul(A, B, dtype="bfloat16").values.dtype == np.float32
    masked = systolic.matmul(A, B, mask=np.eye(2), complement_mask=True, accumulate=A)
    assert masked.values.tolist() == [[1, 24], [46, 4]]

    traces = {"vcd": "run.vcd", "trace_events": Path("run.jsonl"), "force_trace": True}
    early = systolic.matmul(A, B, ticks=3, trace_ticks=(2, 2), trace_pes="0:0,0:0", **traces)
    assert early.values.tolist() == [[19, 6], [15, 0]]
    assert not list(differences(REPORTS["event.json"], json.loads(Path("run.jsonl").read_text())))
    assert "pe_0_0" in Path("run.vcd").read_text()

    sparse = systolic.matmul(
        scipy.sparse.csr_array([[1, 0], [0, 0]]), np.ma.masked_equal(B, 6), "tropical"
    )
    assert sparse.present.tolist() == [[True, False], [False, False]]
    assert sparse.to_float().tolist() == [[6, np.inf], [np.inf, np.inf]]
    assert sparse.to_sparse().data.tolist() == [6]


def stepping() -> None:
    simulator = Simulator(A, B, "arithmetic", engine="systemc")
    registers = simulator.step().step(ticks=2).registers()
    assert (simulator.engine, simulator.array, simulator.tick) == ("systemc", (2, 2), 3)
    assert registers["acc"].tolist() == simulator.values().tolist() == [[19, 6], [15, 0]]
    assert registers["a_valid"].tolist() == [[False, True], [True, True]]
    names = "a a_valid b b_valid acc acc_present first last done shadow shadow_valid shadow_full "
    names += "transit transit_valid transit_full hops"
    assert set(registers) >= set(names.split())
    assert not simulator.finished
    assert simulator.run().values().tolist() == C

    stalled = Simulator(a=A, b=B, semiring="tropical", **ARRAY).run()
    assert (stalled.tick, stalled.total_ticks, stalled.stall_ticks, stalled.finished) == (
        46,
        46,
        39,
        True,
    )


def graphs() -> None:
    Path("roads.edges").write_text("0 1 4\n1 2 1\n0 2 9\n2 3 2\n")
    machine = {"array": "2x2", "dtype": "int32", "engine": "systemc", "check": "eigen"}
    result = systolic.graph("sssp", "roads.edges", path=(0, 3), format="edges", **machine)
    assert isinstance(result, systolic.GraphResult)
    assert (result.path, result.values.tolist()) == ([0, 1, 2, 3], [0, 4, 5, 7])
    assert result[1] == result.records[1] == {"vertex": 1, "distance": 4}
    check_report(result, "graph.json")

    roads = [[0, 4, 9], [0, 0, 1], [0, 0, 0]]
    assert systolic.graph("bfs", roads, source=1).to_float().tolist() == [np.inf, 0, 1]
    assert systolic.graph("bfs", roads, source=0, **ARRAY, **OPENCL)[2] == {"vertex": 2, "hops": 1}
    assert list(systolic.graph("triangles", roads, undirected=True)) == [{"triangles": 1}]
    for algorithm, column in {"apsp": "distance", "widest": "width", "closure": "reaches"}.items():
        assert list(systolic.graph(algorithm, roads)[0]) == ["source", "target", column]
    assert systolic.graph(algorithm="components", edges=roads)[2] == {"vertex": 2, "label": 0}
    assert systolic.graph("scc", roads, zero_edges=False).values.tolist() == [0, 1, 2]

    Path("sheet.csv").write_text("0;1;2\n7;0;1,5\n8;;0\n")
    sheet = {"header": True, "labels": True, "decimal": "comma", "empty": 2, "format": "matrix"}
    assert systolic.graph("apsp", Path("sheet.csv"), **sheet).values.tolist() == [[0, 1.5], [2, 0]]


def layer_lists() -> Layers:
    stem = Conv("stem", 8, 3, 4, 6, 2, 1, 1, 2, 1)
    sizes = {"input": (9, 12), "filter": (3, 2), "channels": 6, "filters": 8, "stride": (1, 2)}
    wide = Conv(name="wide, dilated", **sizes, padding=(0, 1, 2, 1), dilation=(2, 1), batch=2)
    head = Gemm(name="head", m=4, k=48, n=10, groups=3)
    assert (head, head.macs) == (Gemm("head", 4, 48, 10, 3), 5760)
    assert (head.name, head.m, head.k, head.n, head.groups) == ("head", 4, 48, 10, 3)
    assert (stem.input, stem.filter, stem.stride, stem.dilation) == ((8, 8), (3, 3), (2, 2), (1, 1))
    assert (stem.padding, stem.channels, stem.filters, stem.groups) == ((1, 1, 1, 1), 4, 6, 2)
    assert (stem.name, stem.batch, stem.macs) == ("stem", 1, 1728)

    layers = systolic.load_layers(name_or_path=STORED / "layers.csv")
    assert layers == Layers(layers=[stem, wide, head], left_out={})
    layers.save(path="saved.csv")
    assert (systolic.load_layers("saved.csv"), layers.macs) == (layers, 31680)

    tensor = onnx.helper.make_tensor_value_info
    nodes = [
        onnx.helper.make_node("MatMul", ["x", "w"], ["y"], "dense"),
        onnx.helper.make_node("Relu", ["y"], ["z"]),
    ]
    inputs = [tensor("x", 1, ["batch", 3]), tensor("w", 1, [3, 5])]
    model = onnx.helper.make_model(
        onnx.helper.make_graph(nodes, "g", inputs, [tensor("z", 1, None)])
    )
    imported = systolic.from_onnx(model=model, sizes={"batch": 2})
    assert (imported, imported.left_out) == ([Gemm("dense", 2, 3, 5)], {"Relu": 1})
    return layers


def networks(layers: Layers) -> None:
    run = {"values": True, "seed": 2, "engine": "fast", "check": "eigen", "dtype": "int16"}
    result = systolic.net(layers, array="4x4", dataflow="best", **run, **MEMORY)
    assert isinstance(result, systolic.NetResult)
    assert (len(result), result.total["macs"], result[:1]) == (3, 31680, result.records[:1])
    check_report(result, "net.json")
    assert len(systolic.net(layers="resnet18", **CHIP, **OPENCL)) == 21

    space = {"array": (4, 4), "dataflow": "ws", "sram_kb": [1, (2, 2, 4)], "dram_bandwidth": 8}
    swept = systolic.sweep(STORED / "layers.csv", **space)
    assert isinstance(swept, systolic.SweepResult)
    assert (swept.resumed, swept) == (0, swept.records)
    check_report(swept, "sweep.json")
    space = {"pes": [4], "dataflow": ["os", "best"], "dram_latency": [0, 8], "shard": (1, 3)}
    with ThreadPoolExecutor(2) as pool:
        assert len(systolic.sweep(layers=layers, executor=pool, **space, **CHIP)) == 4


def checkpoint(layers: Layers) -> None:
    """The stored sweep was cut off in its seventh line."""
    space = {"array": ["4x4", "8x4"], "dataflow": ["os", "ws", "best"], "dram_bandwidth": [2, 16]}
    space["config"] = STORED / "chip.cfg"
    path = shutil.copy(STORED / "sweep.jsonl", "sweep.jsonl")
    resumed = systolic.sweep(layers, checkpoint=path, **space)
    assert (resumed.resumed, len(resumed)) == (6, 12)
    assert resumed == systolic.sweep(layers, **space)
    assert systolic.sweep(layers, checkpoint=path, **space).resumed == 12


def errors() -> None:
    assert {systolic.Error, ValueError} < set(systolic.InputError.__mro__)
    assert {systolic.Error, RuntimeError} < set(systolic.RunError.__mro__)
    assert isinstance(error_of(systolic.matmul, A, [[1]]), systolic.InputError)
    assert isinstance(error_of(systolic.matmul, A, B, no_such_keyword=1), TypeError)
    with warnings.catch_warnings(action="error"):
        overflow = error_of(systolic.matmul, [[2**62]], [[4]])
    assert isinstance(overflow, systolic.ResultWarning)
    assert isinstance(overflow, UserWarning)
    assert systolic.__version__ >= "0.1.0"


if __name__ == "__main__":
    Path("prices.cfg").write_text("[energy]\ndram_byte = 10\n")
    products()
    stepping()
    graphs()
    networks(layer_lists())
    checkpoint(layer_lists())
    errors()
