import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import systolic

ENGINES = ["systemc", "fast", "rtl", "opencl"]


@contextmanager
def interrupted():
    """Another thread presses Ctrl-C, which it can do only while the GIL is released."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


# Left alone, each of these would take many minutes.
@pytest.mark.parametrize(
    ("side", "settings"),
    [
        (2000, {"engine": "systemc", "array": "8x8"}),
        (2000, {"engine": "rtl", "array": "8x8"}),
        (2000, {"engine": "fast", "array": "8x8", "check": "systemc"}),
        (12000, {"engine": "fast", "semiring": "times_sqdiff", "threads": 2}),
    ],
)
def test_ctrl_c_stops_a_product(side, settings):
    a = np.zeros((side, side), np.int8)
    with interrupted():
        systolic.matmul(a, a, **settings)
    assert systolic.matmul([[2]], [[3]], engine=settings["engine"]).values.item() == 6


def test_ctrl_c_leaves_no_half_written_trace(tmp_path):
    a = np.ones((2000, 2000), np.int8)
    with interrupted():
        systolic.matmul(a, a, array="1x1", vcd=tmp_path / "trace.vcd", force_trace=True)
    assert not list(tmp_path.iterdir())


def test_ctrl_c_stops_a_graph():
    with interrupted():
        systolic.graph("closure", np.eye(1500, k=1), engine="systemc", array="8x8")


def test_ctrl_c_stops_a_network():
    with interrupted():
        systolic.net("resnet50", values=True, engine="systemc", array="8x8")


def test_ctrl_c_stops_many_layers():
    layers = [systolic.Gemm("g", 4000 + size, 4000, 4000) for size in range(20_000)]
    memory = {"sram_kb": 4, "dram_bandwidth": 8, "dataflow": "best"}
    with interrupted():
        systolic.net(layers, **memory)
    with interrupted():
        systolic.sweep(layers, pes=4096, **memory)
    assert not [thread for thread in threading.enumerate() if "ThreadPool" in thread.name]


def test_ctrl_c_leaves_a_call_that_can_never_hear_it(script):
    done = script("""
        import os, signal, threading
        os.mkfifo("nobody-writes")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.mkfifo("nobody-reads")
        for call in (
            lambda: systolic.net("nobody-writes"),
            lambda: systolic.graph("apsp", "nobody-writes"),
            lambda: systolic.matmul([[1]], [[1]], vcd="nobody-reads"),
        ):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                call()
            except KeyboardInterrupt:
                print("left")
        raise SystemExit(7)
    """)
    assert (done.returncode, done.stdout, done.stderr) == (7, "left\n" * 3, "")


def test_threads_make_their_first_opencl_products_together(script):
    for _ in range(3):
        done = script("""
            import threading
            from concurrent.futures import ThreadPoolExecutor
            together = threading.Barrier(4)
            def square(value):
                together.wait()
                return systolic.matmul([[value]], [[value]], engine="opencl").values.item()
            with ThreadPoolExecutor(4) as pool:
                print(*pool.map(square, range(4)))
        """)
        assert (done.returncode, done.stdout) == (0, "0 1 4 9\n"), done.stderr


@pytest.mark.parametrize(
    "call",
    [
        *(f"systolic.matmul(small, small, engine={name!r})" for name in ENGINES),
        "systolic.matmul(large, large, array='8x8', vcd='t.vcd', force_trace=True)",
        "systolic.matmul(large, large, engine='opencl')",
        "systolic.Simulator(large, large, engine='systemc', array='8x8').run()",
        "systolic.graph('apsp', small)",
        "systolic.net('resnet18')",
    ],
)
def test_python_exits_while_a_daemon_thread_works(script, tmp_path, call):
    done = script(f"""
        import threading, time
        small, large = np.ones((8, 8), np.int8), np.ones((2000, 2000), np.int8)
        def loop():
            while True:
                {call}
        threading.Thread(target=loop, daemon=True).start()
        time.sleep(0.5)
        print("bye")
    """)
    assert (done.returncode, done.stdout, done.stderr) == (0, "bye\n", "")
    assert not list(tmp_path.iterdir())


def test_a_simulator_goes_on_after_ctrl_c(rng):
    a = rng.integers(0, 9, (1500, 1500), np.int8)
    simulator = systolic.Simulator(a, a, engine="systemc", array="8x8")
    with interrupted():
        simulator.run()
    twin = systolic.Simulator(a, a, engine="fast", array="8x8").step(simulator.tick + 5)
    np.testing.assert_equal(simulator.step(5).registers(), twin.registers())


def test_threads_multiply_at_once(rng):
    engines = ["systemc", "rtl", "fast"] * 12 + ["opencl"] * 4
    jobs = [(engine, rng.integers(-9, 9, (24, 24))) for engine in engines]

    def square(job):
        return systolic.matmul(job[1], job[1], engine=job[0], array="5x4").values

    with ThreadPoolExecutor(6) as pool:
        for (_, a), values in zip(jobs, pool.map(square, jobs), strict=True):
            np.testing.assert_array_equal(values, a @ a)


@pytest.mark.parametrize("engine", ["systemc", "fast", "rtl"])
def test_threads_share_a_simulator(rng, engine):
    a = rng.integers(-9, 9, (20, 20))
    simulator = systolic.Simulator(a, a, engine=engine, array="4x4")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: simulator.step().registers(), range(400)))
    assert simulator.tick == 400
    np.testing.assert_array_equal(simulator.run().values(), a @ a)
