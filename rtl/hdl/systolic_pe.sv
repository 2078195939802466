// One processing element. On a clock edge it folds the product of the operands that it holds into
// a sum, if both are valid, and latches new ones. Control travels with the data.
module systolic_pe #(
    parameter integer DATA_W = 8,   // operands; 1 makes them booleans
    parameter integer ACC_W  = 32,  // sums; at least DATA_W, at most 64
    parameter integer HOPS_W = 16   // enough to count the array's rows
) (
    input logic clk_i,
    input logic rst_i,   // synchronous; overrides stall_i
    input logic stall_i, // every register keeps its value

    // Constant through a run.
    input logic [3:0] add_i,
    input logic [3:0] mul_i,
    input logic [1:0] dataflow_i,
    input logic       shift_i,     // os only: results leave through the south edge

    // The streamed operand: A, or B under is.
    input  logic [DATA_W-1:0] west_data_i,
    input  logic              west_valid_i,
    input  logic              west_first_i,  // a fold starts
    input  logic              west_last_i,   // this PE's work on a sum ends
    output logic [DATA_W-1:0] east_data_o,
    output logic              east_valid_o,
    output logic              east_first_o,
    output logic              east_last_o,

    // Under os, B. Otherwise, operands on their way to a shadow register.
    input  logic [DATA_W-1:0] north_data_i,
    input  logic              north_valid_i,
    input  logic              north_load_i,
    input  logic [HOPS_W-1:0] north_hops_i,   // rows yet to pass
    output logic [DATA_W-1:0] south_data_o,
    output logic              south_valid_o,
    output logic              south_load_o,
    output logic [HOPS_W-1:0] south_hops_o,

    // Partial sums, or results on their way out.
    input  logic [ACC_W-1:0] north_sum_i,
    input  logic             north_present_i,  // some product has reached the sum
    input  logic             north_ready_i,    // the sum is a result
    output logic [ACC_W-1:0] south_sum_o,
    output logic             south_present_o,
    output logic             south_ready_o,

    // Every register, for checking; may be left open.
    output logic [DATA_W-1:0] a_o,
    output logic [DATA_W-1:0] b_o,
    output logic [ ACC_W-1:0] acc_o,
    output logic [ ACC_W-1:0] shadow_o,
    output logic [ ACC_W-1:0] transit_o,
    // From bit 0: a_valid, b_valid, acc_present, first, last, done, shadow_valid, shadow_full,
    // transit_valid, transit_full.
    output logic [       9:0] flags_o
);

  logic [DATA_W-1:0] a_d, a_q, b_d, b_q;
  logic a_valid_d, a_valid_q, b_valid_d, b_valid_q;
  logic first_q, last_q, done_q;
  logic [ACC_W-1:0] acc_d, acc_q;
  logic acc_present_d, acc_present_q;
  // The next held operand, or a result waiting to be shifted out.
  logic [ACC_W-1:0] shadow_d, shadow_q;
  logic shadow_valid_d, shadow_valid_q, shadow_full_d, shadow_full_q;
  // An operand or a result passing south.
  logic [ACC_W-1:0] transit_d, transit_q;
  logic transit_valid_d, transit_valid_q, transit_full_d, transit_full_q;
  logic [HOPS_W-1:0] hops_d, hops_q;

  logic holds_a, holds_b, holds, multiplies;
  logic [ACC_W-1:0] zero, addend, sum;

  assign holds_a = dataflow_i == systolic_pkg::DATAFLOW_IS;
  assign holds_b = dataflow_i == systolic_pkg::DATAFLOW_WS;
  assign holds = dataflow_i != systolic_pkg::DATAFLOW_OS;

  // The sum.
  assign multiplies = a_valid_q && b_valid_q;
  assign addend = holds ? north_sum_i : first_q ? zero : acc_q;
  assign acc_d = multiplies ? sum : addend;
  assign acc_present_d = multiplies || (holds ? north_present_i : acc_present_q && !first_q);

  systolic_mac #(
      .DATA_W(DATA_W),
      .ACC_W (ACC_W)
  ) mac (
      .add_i (add_i),
      .mul_i (mul_i),
      .a_i   (a_q),
      .b_i   (b_q),
      .sum_i (addend),
      .sum_o (sum),
      .zero_o(zero)
  );

  // The operands. A held one is swapped in by the fold's first streamed operand.
  assign a_d = !holds_a ? west_data_i : west_first_i ? DATA_W'(shadow_q) : a_q;
  assign a_valid_d = !holds_a ? west_valid_i : west_first_i ? shadow_valid_q : a_valid_q;
  assign b_d = holds_a ? west_data_i : !holds_b ? north_data_i :
               west_first_i ? DATA_W'(shadow_q) : b_q;
  assign b_valid_d = holds_a ? west_valid_i : !holds_b ? north_valid_i :
                     west_first_i ? shadow_valid_q : b_valid_q;

  // An operand being loaded stops where its hops run out. Results from the north go first, and
  // this PE's own follows in the first gap.
  logic load_passes, load_stops, result_passes, result_leaves, result_lands, shadow_stays;

  assign load_passes = holds && north_load_i && north_hops_i != 0;
  assign load_stops = holds && north_load_i && north_hops_i == 0;
  assign result_passes = shift_i && north_ready_i;
  assign result_leaves = shift_i && !north_ready_i;
  assign result_lands = shift_i && last_q;
  assign shadow_stays = holds ? !west_first_i : result_passes;

  assign shadow_d = load_stops ? ACC_W'(north_data_i) : result_lands ? acc_d :
                    shadow_stays ? shadow_q : '0;
  assign shadow_valid_d = load_stops ? north_valid_i : result_lands ? acc_present_d :
                          shadow_stays && shadow_valid_q;
  assign shadow_full_d = load_stops || result_lands || (shadow_stays && shadow_full_q);

  assign transit_d = load_passes ? ACC_W'(north_data_i) : result_passes ? north_sum_i :
                     result_leaves ? shadow_q : '0;
  assign transit_valid_d = load_passes ? north_valid_i : result_passes ? north_present_i :
                           result_leaves && shadow_valid_q;
  assign transit_full_d = load_passes || result_passes || (result_leaves && shadow_full_q);
  assign hops_d = load_passes ? north_hops_i - 1'b1 : '0;

  always_ff @(posedge clk_i) begin
    if (rst_i) begin
      a_q             <= '0;
      a_valid_q       <= 1'b0;
      b_q             <= '0;
      b_valid_q       <= 1'b0;
      first_q         <= 1'b0;
      last_q          <= 1'b0;
      done_q          <= 1'b0;
      acc_q           <= zero;
      acc_present_q   <= 1'b0;
      shadow_q        <= '0;
      shadow_valid_q  <= 1'b0;
      shadow_full_q   <= 1'b0;
      transit_q       <= '0;
      transit_valid_q <= 1'b0;
      transit_full_q  <= 1'b0;
      hops_q          <= '0;
    end else if (!stall_i) begin
      a_q             <= a_d;
      a_valid_q       <= a_valid_d;
      b_q             <= b_d;
      b_valid_q       <= b_valid_d;
      first_q         <= west_first_i;
      last_q          <= west_last_i;
      done_q          <= last_q;
      acc_q           <= acc_d;
      acc_present_q   <= acc_present_d;
      shadow_q        <= shadow_d;
      shadow_valid_q  <= shadow_valid_d;
      shadow_full_q   <= shadow_full_d;
      transit_q       <= transit_d;
      transit_valid_q <= transit_valid_d;
      transit_full_q  <= transit_full_d;
      hops_q          <= hops_d;
    end
  end

  // No output depends on a link's input, so no path crosses more than one PE.
  assign east_data_o = holds_a ? b_q : a_q;
  assign east_valid_o = holds_a ? b_valid_q : a_valid_q;
  assign east_first_o = first_q;
  assign east_last_o = last_q;

  assign south_data_o = holds ? DATA_W'(transit_q) : b_q;
  assign south_valid_o = holds ? transit_valid_q : b_valid_q;
  assign south_load_o = holds && transit_full_q;
  assign south_hops_o = hops_q;
  assign south_sum_o = shift_i ? transit_q : acc_q;
  assign south_present_o = shift_i ? transit_valid_q : acc_present_q;
  assign south_ready_o = shift_i ? transit_full_q : done_q;

  assign a_o = a_q;
  assign b_o = b_q;
  assign acc_o = acc_q;
  assign shadow_o = shadow_q;
  assign transit_o = transit_q;
  assign flags_o = {
    transit_full_q, transit_valid_q, shadow_full_q, shadow_valid_q, done_q,
    last_q, first_q, acc_present_q, b_valid_q, a_valid_q
  };

endmodule
