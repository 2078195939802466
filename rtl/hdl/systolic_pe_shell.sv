// For simulation only: the PE as the rtl engine instantiates it. A change of toggle_i makes one
// whole clock pulse, so a tick takes one evaluation of the model, not two. Between pulses the PE
// is stalled, which keeps its arithmetic from being evaluated for nothing.
module systolic_pe_shell #(
    parameter integer DATA_W = 8,
    parameter integer ACC_W  = 32
) (
    input logic        toggle_i,
    input logic [11:0] setup_i,   // {reset, shift, dataflow, mul, add}

    input  logic [DATA_W-1:0] west_data_i,
    input  logic [       3:0] west_control_i,   // {stall, last, first, valid}
    input  logic [DATA_W-1:0] north_data_i,
    input  logic [ ACC_W-1:0] north_sum_i,
    input  logic [      19:0] north_control_i,  // {hops, ready, present, load, valid}
    output logic [DATA_W-1:0] east_data_o,
    output logic [       2:0] east_control_o,
    output logic [DATA_W-1:0] south_data_o,
    output logic [ ACC_W-1:0] south_sum_o,
    output logic [      19:0] south_control_o,

    output logic [DATA_W-1:0] a_o,
    output logic [DATA_W-1:0] b_o,
    output logic [ ACC_W-1:0] acc_o,
    output logic [ ACC_W-1:0] shadow_o,
    output logic [ ACC_W-1:0] transit_o,
    output logic [       9:0] flags_o
);

  bit toggle_q;
  wire  pulse = toggle_i != toggle_q;

  always_ff @(posedge pulse) toggle_q <= !toggle_q;

  systolic_pe #(
      .DATA_W(DATA_W),
      .ACC_W (ACC_W)
  ) pe (
      .clk_i          (pulse),
      .rst_i          (setup_i[11]),
      .stall_i        (!pulse || west_control_i[3]),
      .add_i          (setup_i[3:0]),
      .mul_i          (setup_i[7:4]),
      .dataflow_i     (setup_i[9:8]),
      .shift_i        (setup_i[10]),
      .west_valid_i   (west_control_i[0]),
      .west_first_i   (west_control_i[1]),
      .west_last_i    (west_control_i[2]),
      .east_valid_o   (east_control_o[0]),
      .east_first_o   (east_control_o[1]),
      .east_last_o    (east_control_o[2]),
      .north_valid_i  (north_control_i[0]),
      .north_load_i   (north_control_i[1]),
      .north_present_i(north_control_i[2]),
      .north_ready_i  (north_control_i[3]),
      .north_hops_i   (north_control_i[19:4]),
      .south_valid_o  (south_control_o[0]),
      .south_load_o   (south_control_o[1]),
      .south_present_o(south_control_o[2]),
      .south_ready_o  (south_control_o[3]),
      .south_hops_o   (south_control_o[19:4]),
      .*
  );

endmodule
