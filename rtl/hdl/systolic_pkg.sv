// The operators of a semiring, and the array's modes.
package systolic_pkg;

  // ADD is any of the first seven; MUL is any at all.
  localparam logic [3:0] OP_PLUS    = 4'd0;
  localparam logic [3:0] OP_TIMES   = 4'd1;
  localparam logic [3:0] OP_MIN     = 4'd2;
  localparam logic [3:0] OP_MAX     = 4'd3;
  localparam logic [3:0] OP_OR      = 4'd4;
  localparam logic [3:0] OP_AND     = 4'd5;
  localparam logic [3:0] OP_XOR     = 4'd6;
  localparam logic [3:0] OP_FIRST   = 4'd7;
  localparam logic [3:0] OP_SECOND  = 4'd8;
  localparam logic [3:0] OP_PAIR    = 4'd9;
  localparam logic [3:0] OP_ABSDIFF = 4'd10;
  localparam logic [3:0] OP_SQDIFF  = 4'd11;

  // What stays in the PE: C, B or A.
  localparam logic [1:0] DATAFLOW_OS = 2'd0;
  localparam logic [1:0] DATAFLOW_WS = 2'd1;
  localparam logic [1:0] DATAFLOW_IS = 2'd2;

  // Under min and max, the extreme integers stand for plus and minus infinity.
  function automatic logic has_infinities(input logic [3:0] add);
    has_infinities = add == OP_MIN || add == OP_MAX;
  endfunction

  // Every operator on booleans.
  function automatic logic apply_boolean(input logic [3:0] op, input logic a, input logic b);
    case (op)
      OP_PLUS, OP_MAX, OP_OR:        apply_boolean = a | b;
      OP_TIMES, OP_MIN, OP_AND:      apply_boolean = a & b;
      OP_XOR, OP_ABSDIFF, OP_SQDIFF: apply_boolean = a ^ b;
      OP_FIRST:                      apply_boolean = a;
      OP_SECOND:                     apply_boolean = b;
      default:                       apply_boolean = 1'b1;
    endcase
  endfunction

endpackage
