// sum_o = sum_i ADD (a_i MUL b_i), with no register. Operands are signed, or booleans when they
// are one bit wide. Arithmetic wraps, except under min and max, where it saturates.
module systolic_mac #(
    parameter integer DATA_W = 8,
    parameter integer ACC_W  = 32
) (
    input  logic [       3:0] add_i,  // tie the operators to constants, and synthesis
    input  logic [       3:0] mul_i,  // keeps only their logic
    input  logic              enable_i,  // when low, sum_o is sum_i
    input  logic [DATA_W-1:0] a_i,
    input  logic [DATA_W-1:0] b_i,
    input  logic [ ACC_W-1:0] sum_i,
    output logic [ ACC_W-1:0] sum_o,
    output logic [ ACC_W-1:0] zero_o  // the semiring's zero, which is ADD's identity
);

  // At least two bits, so that the integer functions stay legal when they go unused.
  localparam integer D = DATA_W < 2 ? 2 : DATA_W;
  localparam integer W = ACC_W < 2 ? 2 : ACC_W;
  // Wide enough for the exact product of two operands, or of two distances between them.
  localparam integer X = 2 * D > W ? 2 * D : W;

  localparam logic [D-1:0] DATA_LOWEST = {1'b1, {(D - 1) {1'b0}}};
  localparam logic [W-1:0] LOWEST = {1'b1, {(W - 1) {1'b0}}};
  localparam logic [W-1:0] HIGHEST = ~LOWEST;

  function automatic logic is_infinite(input logic [D-1:0] value);
    is_infinite = value == DATA_LOWEST || value == ~DATA_LOWEST;
  endfunction

  function automatic logic [W-1:0] infinity(input logic negative);
    infinity = negative ? LOWEST : HIGHEST;
  endfunction

  // The logical operators take any non-zero value as true, and give 0 or 1.
  function automatic logic [W-1:0] logical(input logic [3:0] op, input logic x, input logic y);
    logical = {{(W - 1) {1'b0}}, systolic_pkg::apply_boolean(op, x, y)};
  endfunction

  // The operators that can be ADD.
  function automatic logic [W-1:0] apply(input logic [3:0] op, input logic signed [W-1:0] x,
                                         input logic signed [W-1:0] y);
    case (op)
      systolic_pkg::OP_PLUS:  apply = x + y;
      systolic_pkg::OP_TIMES: apply = x * y;
      systolic_pkg::OP_MIN:   apply = y < x ? y : x;
      systolic_pkg::OP_MAX:   apply = y > x ? y : x;
      default:                apply = logical(op, x != 0, y != 0);
    endcase
  endfunction

  // The operators that pick an operand or give a truth value, and so cannot overflow.
  function automatic logic [W-1:0] choose(input logic [3:0] op, input logic signed [W-1:0] x,
                                          input logic signed [W-1:0] y);
    case (op)
      systolic_pkg::OP_MIN:    choose = y < x ? y : x;
      systolic_pkg::OP_MAX:    choose = y > x ? y : x;
      systolic_pkg::OP_FIRST:  choose = x;
      systolic_pkg::OP_SECOND: choose = y;
      systolic_pkg::OP_PAIR:   choose = W'(1'b1);
      default:                 choose = logical(op, x != 0, y != 0);
    endcase
  endfunction

  function automatic logic [D-1:0] distance(input logic signed [D-1:0] a,
                                            input logic signed [D-1:0] b);
    distance = a < b ? b - a : a - b;
  endfunction

  function automatic logic [W-1:0] wrapping_product(
      input logic [3:0] op, input logic signed [D-1:0] a, input logic signed [D-1:0] b);
    logic signed [W-1:0] x, y;
    x = W'(a);
    y = W'(b);
    case (op)
      systolic_pkg::OP_PLUS:    wrapping_product = x + y;
      systolic_pkg::OP_TIMES:   wrapping_product = x * y;
      systolic_pkg::OP_ABSDIFF: wrapping_product = W'(distance(a, b));
      systolic_pkg::OP_SQDIFF:  wrapping_product = W'(distance(a, b)) * W'(distance(a, b));
      default:                  wrapping_product = choose(op, x, y);
    endcase
  endfunction

  // Whether the wrapped product of two finite operands is not the exact one. The tests on widths
  // let synthesis drop the check where the sum is wide enough.
  function automatic logic overflows(input logic [3:0] op, input logic signed [D-1:0] a,
                                     input logic signed [D-1:0] b,
                                     input logic signed [W-1:0] wrapped);
    logic [D-1:0] apart;
    apart = distance(a, b);
    case (op)
      systolic_pkg::OP_PLUS:    overflows = D == W && a[D-1] == b[D-1] && wrapped[W-1] != a[D-1];
      systolic_pkg::OP_TIMES:   overflows = 2 * D > W && X'(a) * X'(b) != X'(wrapped);
      systolic_pkg::OP_ABSDIFF: overflows = D == W && wrapped[W-1];
      systolic_pkg::OP_SQDIFF:  overflows = 2 * D >= W && X'(apart) * X'(apart) > X'(HIGHEST);
      default:                  overflows = 1'b0;
    endcase
  endfunction

  // Infinities absorb as they do in floats. What would be NaN there is `skipped`.
  function automatic logic [W-1:0] infinite_product(
      input logic [3:0] op, input logic signed [D-1:0] a, input logic signed [D-1:0] b,
      input logic [W-1:0] skipped);
    logic [W-1:0] x, y;
    x = W'(a);
    y = W'(b);
    if (is_infinite(a)) x = infinity(a[D-1]);
    if (is_infinite(b)) y = infinity(b[D-1]);
    case (op)
      systolic_pkg::OP_PLUS:  infinite_product = a == ~b ? skipped : is_infinite(a) ? x : y;
      systolic_pkg::OP_TIMES:
        infinite_product = a == 0 || b == 0 ? skipped : infinity(a[D-1] != b[D-1]);
      systolic_pkg::OP_ABSDIFF, systolic_pkg::OP_SQDIFF:
        infinite_product = a == b ? skipped : HIGHEST;
      default: infinite_product = choose(op, x, y);
    endcase
  endfunction

  // Where a finite product goes when it overflows.
  function automatic logic [W-1:0] limit(input logic [3:0] op, input logic a_negative,
                                         input logic b_negative);
    case (op)
      systolic_pkg::OP_PLUS:  limit = infinity(a_negative);
      systolic_pkg::OP_TIMES: limit = infinity(a_negative != b_negative);
      default:                limit = HIGHEST;
    endcase
  endfunction

  // Not a case: Verilator 5.050 makes that a table, which multiply_add, never inlined, cannot read.
  function automatic logic [W-1:0] identity(input logic [3:0] add);
    identity = add == systolic_pkg::OP_MIN ? HIGHEST
             : add == systolic_pkg::OP_MAX ? LOWEST
             : W'(add == systolic_pkg::OP_TIMES || add == systolic_pkg::OP_AND);
  endfunction

  // A boolean takes the low bit, which makes min's identity true and max's false.
  assign zero_o = ACC_W'(identity(add_i));

  function automatic logic [W-1:0] multiply_add(input logic [3:0] add, input logic [3:0] mul,
                                                input logic [D-1:0] a, input logic [D-1:0] b,
                                                input logic [W-1:0] sum);
    /* verilator no_inline_task */  // or every PE gets its own copy, and builds take minutes
    logic [W-1:0] product;
    if (DATA_W == 1) begin
      product = logical(mul, a != 0, b != 0);
      multiply_add = logical(add, sum != 0, product != 0);
    end else begin
      product = wrapping_product(mul, a, b);
      if (systolic_pkg::has_infinities(add)) begin
        if (is_infinite(a) || is_infinite(b)) product = infinite_product(mul, a, b, identity(add));
        else if (overflows(mul, a, b, product)) product = limit(mul, a[D-1], b[D-1]);
      end
      multiply_add = apply(add, sum, product);
    end
  endfunction

  always @* begin
    sum_o = sum_i;
    if (enable_i) sum_o = ACC_W'(multiply_add(add_i, mul_i, D'(a_i), D'(b_i), W'(sum_i)));
  end

endmodule
