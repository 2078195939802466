"""Reads the program's waveform of an int64 run: the engine's own word on every register."""


def read_waveform(path):
    """A dict for each tick, from names such as `pe_0_1.acc` to a number, or None for x."""
    names, scope, state, ticks = {}, "", {}, {}
    for line in [*path.read_text().splitlines(), "#end"]:
        words = line.split()
        if line.startswith("$scope"):
            scope = "" if words[2] == "array" else f"{words[2]}."
        elif line.startswith("$var"):
            names[words[3]] = scope + words[4]
        elif line.startswith("#") and state:
            ticks[state["tick"]] = dict(state)
        elif line.startswith("b"):
            bits = None if "x" in words[0] else int(words[0][1:], 2)
            state[names[words[1]]] = bits and bits - (bits >> 63 << 64)
        elif line[:1] in ("0", "1"):
            state[names[line[1:]]] = int(line[0])
    return ticks
