#pragma once

#include <bitset>
#include <ostream>
#include <utility>

#include "chip/dram_standard.hpp"
#include "streams/tile_commands.hpp"

namespace systolic::clocked_memory {

/// A transfer in a DMA engine's queue.
struct DmaCommand {
  TileTransfer transfer;
  Index issued = 0;         ///< The tick at whose end the sequencer gave it.
  Index after_reads = 0;    ///< The bytes that the channel must have been asked to read before it.
  bool ends_batch = false;  ///< No later one of its stage goes the same way.
};

/// The part of a command that lies in one aligned burst of DRAM, and its values.
struct Burst {
  DmaCommand command;
  Range elements;  ///< Of the tile.
  Range run;       ///< The elements beside it in DRAM that the command moves.
  std::array<Word, kBurstBytes> values{};
  std::bitset<kBurstBytes> present{};

  const TileTransfer& transfer() const { return command.transfer; }
  Index address() const { return transfer().dram_address_of(elements.begin); }
  Index bytes() const { return elements.size() * transfer().element_bytes; }
  bool ends_batch() const { return command.ends_batch && elements.end == transfer().part.end; }

  Index scratchpad_address(Index element) const {
    const PlacedTile& tile = transfer().tile;
    return tile.address + element / tile.cols.size() * tile.pitch + element % tile.cols.size();
  }
};

// SystemC wants these of anything that a queue carries.
inline std::ostream& operator<<(std::ostream& out, const DmaCommand& command) {
  return out << command.transfer.dram_address;
}
inline std::ostream& operator<<(std::ostream& out, const Burst& burst) {
  return out << burst.address();
}

}  // namespace systolic::clocked_memory
