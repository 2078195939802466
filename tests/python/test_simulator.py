import pickle

import numpy as np
import pytest

import systolic

ENGINES = ["systemc", "fast", "rtl"]


@pytest.mark.parametrize("engine", ENGINES)
def test_registers_follow_the_timing_formulas(rng, engine):
    a, b = rng.integers(1, 9, (3, 4)), rng.integers(1, 9, (4, 2))
    simulator = systolic.Simulator(a, b, engine=engine)
    assert (simulator.engine, simulator.array, simulator.tick) == (engine, (3, 2), 0)
    for tick in range(1, 4 + 3 + 2):
        assert not simulator.finished
        registers = simulator.step().registers()
        for i, j in np.ndindex(3, 2):
            step = tick - 1 - i - j
            assert registers["a_valid"][i, j] == registers["b_valid"][i, j] == (0 <= step < 4)
            if 0 <= step < 4:
                assert (registers["a"][i, j], registers["b"][i, j]) == (a[i, step], b[step, j])
            terms = max(step, 0)
            assert registers["acc"][i, j] == a[i, :terms] @ b[:terms, j]
    assert simulator.finished
    assert simulator.step(5).tick == 8


@pytest.mark.parametrize("engine", ENGINES)
def test_values_so_far_equal_a_stopped_run(rng, engine):
    a, b = rng.integers(-9, 9, (5, 6)), rng.integers(-9, 9, (6, 7))
    settings = {"array": "2x3", "dataflow": "ws", "overlap": True}
    simulator = systolic.Simulator(a, b, engine=engine, **settings)
    stopped = systolic.matmul(a, b, ticks=17, **settings)
    np.testing.assert_array_equal(simulator.step(17).values(), stopped.values)
    np.testing.assert_array_equal(simulator.run().values(), a @ b)


@pytest.mark.parametrize("engine", ENGINES)
def test_memory_stalls_the_array(engine):
    a, memory = np.ones((4, 4), int), {"dram_bandwidth": 4, "dram_latency": 7}
    ticks = systolic.matmul(a, a, **memory).report["ticks"]
    simulator = systolic.Simulator(a, a, engine=engine, **memory)
    assert not simulator.step(7).registers()["a_valid"].any()
    assert (simulator.stall_ticks, simulator.total_ticks) == (7, ticks["total"])
    assert (simulator.run().tick, simulator.stall_ticks) == (ticks["total"], ticks["stall"])


@pytest.mark.parametrize(
    ("dtype", "operands", "sums"),
    [("int8", "int8", "int32"), ("float16", "float16", "float32"), ("bfloat16", "f4", "f4")],
)
def test_registers_have_their_own_types(dtype, operands, sums):
    registers = systolic.Simulator([[-3]], [[2]], dtype=dtype).step().registers()
    assert (registers["a"].dtype, registers["a"].item()) == (operands, -3)
    assert (registers["acc"].dtype, registers["done"].dtype) == (sums, bool)


def test_registers_are_read_only():
    registers = systolic.Simulator([[1]], [[1]]).step().registers()
    for name, values in registers.items():
        with pytest.raises(ValueError, match="read-only"):
            values[0, 0] = 1
        with pytest.raises(TypeError, match="read-only"):
            registers[name] = values
    np.testing.assert_equal(pickle.loads(pickle.dumps(registers)), dict(registers))


def test_changing_an_operand_changes_nothing():
    a = np.ones((2, 2))
    simulator = systolic.Simulator(a, a)
    a[:] = 9
    assert simulator.run().values().tolist() == [[2, 2], [2, 2]]


def test_refusals():
    with pytest.raises(systolic.InputError, match="cannot step back"):
        systolic.Simulator([[1]], [[1]]).step(-1)
    with pytest.raises(systolic.InputError, match="the opencl engine has no clock"):
        systolic.Simulator([[1]], [[1]], engine="opencl")
    with pytest.raises(TypeError, match="no keyword"):
        systolic.Simulator([[1]], [[1]], check="eigen")
