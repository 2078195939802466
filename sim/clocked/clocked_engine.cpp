#include "sim/clocked/clocked_engine.hpp"

#include "sim/clocked/grid_array.hpp"
#include "sim/executor.hpp"

namespace systolic {

std::unique_ptr<Engine> make_clocked_engine(std::string_view name, EdgeStreams streams,
                                            std::unique_ptr<Grid> grid,
                                            const EngineOptions& options) {
  return std::make_unique<Executor>(name, std::move(streams), options, [&](const EdgeStreams& own) {
    return make_grid_array(own, std::move(grid));
  });
}

}  // namespace systolic
