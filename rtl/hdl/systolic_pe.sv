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

  logic [DATA_W-1:0] a_q, b_q;
  logic a_valid_q, b_valid_q, first_q, last_q;
  logic [ACC_W-1:0] acc_d, acc_q;
  logic acc_present_d, acc_present_q, done_q;
  // The next held operand, or a result waiting to be shifted out.
  logic [ACC_W-1:0] shadow_q;
  logic shadow_valid_q, shadow_full_q;
  // An operand or a result passing south.
  logic [ACC_W-1:0] transit_q;
  logic transit_valid_q, transit_full_q;
  logic [HOPS_W-1:0] hops_q;

  wire holds_a = dataflow_i == systolic_pkg::DATAFLOW_IS;
  wire holds_b = dataflow_i == systolic_pkg::DATAFLOW_WS;
  wire holds = dataflow_i != systolic_pkg::DATAFLOW_OS;
  wire multiplies = a_valid_q && b_valid_q;
  wire [ACC_W-1:0] zero;

  assign acc_present_d = multiplies || (holds ? north_present_i : acc_present_q && !first_q);

  systolic_mac #(
      .DATA_W(DATA_W),
      .ACC_W (ACC_W)
  ) mac (
      .add_i   (add_i),
      .mul_i   (mul_i),
      .enable_i(multiplies && !stall_i),
      .a_i     (a_q),
      .b_i     (b_q),
      .sum_i   (holds ? north_sum_i : first_q ? zero : acc_q),
      .sum_o   (acc_d),
      .zero_o  (zero)
  );

  always_ff @(posedge clk_i) begin : accumulator
    if (rst_i) begin
      acc_q <= zero;
      acc_present_q <= 1'b0;
      done_q <= 1'b0;
    end else if (!stall_i) begin
      acc_q <= acc_d;
      acc_present_q <= acc_present_d;
      done_q <= last_q;
    end
  end

  // A held operand is swapped in by its fold's first streamed operand.
  always_ff @(posedge clk_i) begin : operands
    if (rst_i) begin
      {a_q, a_valid_q} <= '0;
      {b_q, b_valid_q} <= '0;
      {first_q, last_q} <= '0;
    end else if (!stall_i) begin
      if (!holds_a) begin
        a_q <= west_data_i;
        a_valid_q <= west_valid_i;
      end else if (west_first_i) begin
        a_q <= DATA_W'(shadow_q);
        a_valid_q <= shadow_valid_q;
      end
      if (!holds_b) begin
        b_q <= holds_a ? west_data_i : north_data_i;
        b_valid_q <= holds_a ? west_valid_i : north_valid_i;
      end else if (west_first_i) begin
        b_q <= DATA_W'(shadow_q);
        b_valid_q <= shadow_valid_q;
      end
      first_q <= west_first_i;
      last_q <= west_last_i;
    end
  end

  // An operand being loaded stops where its hops run out.
  always_ff @(posedge clk_i) begin : shadow
    if (rst_i) begin
      {shadow_q, shadow_valid_q, shadow_full_q} <= '0;
    end else if (!stall_i) begin
      if (holds && north_load_i && north_hops_i == 0) begin
        shadow_q <= ACC_W'(north_data_i);
        shadow_valid_q <= north_valid_i;
        shadow_full_q <= 1'b1;
      end else if (shift_i && last_q) begin
        shadow_q <= acc_d;
        shadow_valid_q <= acc_present_d;
        shadow_full_q <= 1'b1;
      end else if (holds ? west_first_i : !(shift_i && north_ready_i)) begin
        {shadow_q, shadow_valid_q, shadow_full_q} <= '0;
      end
    end
  end

  // Results from the north go first, and this PE's own follows in the first gap.
  always_ff @(posedge clk_i) begin : transit
    if (rst_i) begin
      {transit_q, transit_valid_q, transit_full_q, hops_q} <= '0;
    end else if (!stall_i) begin
      if (holds && north_load_i && north_hops_i != 0) begin
        transit_q <= ACC_W'(north_data_i);
        transit_valid_q <= north_valid_i;
        transit_full_q <= 1'b1;
        hops_q <= north_hops_i - 1'b1;
      end else if (shift_i) begin
        transit_q <= north_ready_i ? north_sum_i : shadow_q;
        transit_valid_q <= north_ready_i ? north_present_i : shadow_valid_q;
        transit_full_q <= north_ready_i || shadow_full_q;
      end else begin
        {transit_q, transit_valid_q, transit_full_q, hops_q} <= '0;
      end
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
