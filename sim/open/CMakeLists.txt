target_sources(systolic_sim PRIVATE
  array_core.cpp
  array_traces.cpp
  blueprint.cpp
  circuit.cpp
  modules.cpp
  space.cpp
  wiring.cpp)
