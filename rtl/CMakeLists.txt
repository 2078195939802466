if(NOT SYSTOLIC_WITH_RTL)
  systolic_library(rtl ONLY left_out)
  target_link_libraries(systolic_rtl PUBLIC systolic::sim)
  return()
endif()

systolic_library(rtl WITHOUT left_out)
target_link_libraries(systolic_rtl PUBLIC systolic::sim)

set(pe_sources hdl/systolic_pkg.sv hdl/systolic_mac.sv hdl/systolic_pe.sv)
systolic_embed(systolic_rtl systolic::rtl shipped_sources
  ${pe_sources} hdl/systolic_skew.sv hdl/systolic_array.sv
  bench/systolic_top.sv bench/systolic_tb.sv bench/Makefile)

set_source_files_properties(rtl_engine.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)

# Operators and modes are inputs, so one model for each pair of widths serves every run.
list(APPEND pe_sources hdl/systolic_pe_shell.sv)
list(TRANSFORM pe_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(operand_widths 1 8 16 32 64)
set(sum_widths 1 32 32 32 64)
foreach(operand sum IN ZIP_LISTS operand_widths sum_widths)
  systolic_verilate(systolic_rtl VPe${operand} TOP systolic_pe_shell SOURCES ${pe_sources}
    PARAMETERS DATA_W=${operand} ACC_W=${sum})
endforeach()
