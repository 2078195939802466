// The clocked memory: SystemC modules that carry out tile commands on real values.
//
//     Sequencer → ReadDma ⇄ DramChannel      ReadDma → scratchpads → OperandFetch → the grid
//               → WriteDma → DramChannel     the grid → C's scratchpad → WriteDma
//
// It takes commands and hardware figures, and nothing of the quick calculation. The array stalls
// when its next operands are not in the skew buffers.
#pragma once

#include "chip/tile_program.hpp"
#include "sim/clocked/grid.hpp"
#include "sim/trace/vcd_signal.hpp"

namespace systolic {

/// What a waveform shows of it.
std::vector<VcdSignal> clocked_memory_signals();

/// `options.memory` gives the hardware and the product, and `commands` what to do.
std::unique_ptr<Engine> make_engine_on_clocked_memory(std::string_view name, EdgeStreams streams,
                                                      std::unique_ptr<Grid> grid,
                                                      const EngineOptions& options,
                                                      std::shared_ptr<const TileProgram> commands);

}  // namespace systolic
