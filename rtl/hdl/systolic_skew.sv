// The skew registers of one edge port: data_o is data_i, DELAY unstalled clock edges later.
module systolic_skew #(
    parameter integer WIDTH = 8,
    parameter integer DELAY = 1   // at least 1
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             stall_i,
    input  logic [WIDTH-1:0] data_i,
    output logic [WIDTH-1:0] data_o
);

  logic [DELAY*WIDTH-1:0] stages_d, stages_q;

  assign {data_o, stages_d} = {stages_q, data_i};

  always_ff @(posedge clk_i) begin
    if (rst_i) stages_q <= '0;
    else if (!stall_i) stages_q <= stages_d;
  end

endmodule
