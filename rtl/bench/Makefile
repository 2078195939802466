# make              run the test bench under Icarus Verilog
# make verilator    run it under Verilator
# make lint         Verilator's lint
# make synth        Yosys, failing on any latch
#
# DESIGN=... names your own sources, which must define systolic_top.
# ARGS=... passes the bench's options: +ports_only +no_stalls +no_corners +vcd

PACKAGES = systolic_pkg.sv systolic_config_pkg.sv
DESIGN = systolic_mac.sv systolic_pe.sv systolic_skew.sv systolic_array.sv systolic_top.sv
ARGS =

.PHONY: test icarus verilator lint synth clean

test: icarus

icarus:
	iverilog -g2012 -s systolic_tb -o bench.vvp $(PACKAGES) $(DESIGN) systolic_tb.sv
	vvp -n bench.vvp $(ARGS)

# Verilator's own makefiles refuse a path with a space in it, so it builds elsewhere.
verilator:
	set -e; objects=$$(mktemp -d); trap 'rm -rf "$$objects"' EXIT; \
	verilator --binary -j 0 --Mdir "$$objects" $(if $(findstring +vcd,$(ARGS)),--trace) \
	  -MAKEFLAGS "-s OPT_FAST=-O0 OPT_GLOBAL=-O0" --unroll-stmts 1000 --output-split 0 \
	  --top-module systolic_tb $(PACKAGES) $(DESIGN) systolic_tb.sv; \
	"$$objects/Vsystolic_tb" $(ARGS)

lint:
	verilator --lint-only -Wall --timing --top-module systolic_tb $(PACKAGES) $(DESIGN) systolic_tb.sv

synth:
	yosys -q -p 'read_verilog -sv $(PACKAGES) $(DESIGN)' -p 'synth -top systolic_top' \
	  -p 'check -assert' -p 'select -assert-none t:$$_DLATCH* t:$$_SR_*' -p 'tee -o synth.txt stat'

clean:
	rm -f bench.vvp bench.vcd synth.txt
