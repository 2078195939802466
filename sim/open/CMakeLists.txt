target_sources(systolic_sim PRIVATE
  ../systemc/netlist.cpp
  ../trace/vcd_dump.cpp)
