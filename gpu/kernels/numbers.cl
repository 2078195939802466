// Types, and the words in which pe/operators.hpp writes its operators. The host defines STORED
// (an operand in memory), SUM (the accumulator), BITS and FLAG (unsigned and signed integers of
// the accumulator's size) and WIDTH (the lanes of a vector).

// A fused multiply-add would round once where the array rounds twice.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// A call that is left as one sends a whole block of sums from registers to memory.
#define INLINE static inline __attribute__((always_inline))

#define PASTE(left, right) left##right
#define JOIN(left, right) PASTE(left, right)

#if WIDTH == 1
#define WIDE(type) type
#define load_wide(from) (*(from))
#define store_wide(lanes, to) (*(to) = (lanes))
#else
#define WIDE(type) JOIN(type, WIDTH)
#define load_wide(from) WIDE(vload)(0, from)
#define store_wide(lanes, to) WIDE(vstore)(lanes, 0, to)
#endif

typedef STORED Stored;
typedef SUM Sum;
typedef FLAG Flag;
typedef WIDE(STORED) StoredLanes;
typedef WIDE(SUM) Lanes;
typedef WIDE(FLAG) Flags;

#define REINTERPRET(type, value) JOIN(as_, type)(value)
#define LANE(type, vector, lane) (((type*)&(vector))[lane])

#define ZERO ((Lanes)REINTERPRET(SUM, (BITS)ZERO_BITS))
#define truth(condition) ((condition) ? (Lanes)1 : (Lanes)0)

#if IS_FLOAT
#define bits(value) (value)
#define wrapped(value) (value)
#define canonical(value) ((value) != (value) ? (Lanes)REINTERPRET(SUM, (BITS)NAN_BITS) : (value))
#else
// Overflow is defined for unsigned integers only.
#define bits(value) REINTERPRET(WIDE(BITS), value)
#define wrapped(value) REINTERPRET(WIDE(SUM), value)
#define canonical(value) (value)
#endif

#if INFINITIES
#define SIGN_BIT (8 * (int)sizeof(Sum) - 1)
#define HIGHEST_SUM ((Sum)((BITS)-1 >> 1))
#define HIGHEST ((Lanes)HIGHEST_SUM)
// A product that floats would make NaN is skipped, which is what adding zero does.
#define UNDEFINED ZERO
#define is_infinite(value) (((value) == HIGHEST) | ((value) == ~HIGHEST))

INLINE Lanes infinity_like(Lanes sign) { return (sign >> SIGN_BIT) ^ HIGHEST; }

INLINE Lanes clamped_sum(Lanes a, Lanes b) {
  const Lanes sum = wrapped(bits(a) + bits(b));
  return ((sum ^ a) & (sum ^ b)) < 0 ? infinity_like(a) : sum;
}

INLINE Lanes clamped_product(Lanes a, Lanes b) {
  const Lanes low = wrapped(bits(a) * bits(b));
  return mul_hi(a, b) == low >> SIGN_BIT ? low : infinity_like(a ^ b);
}
#endif

// An operand in the accumulator's type.
INLINE Sum widen(Stored value) {
#if defined(DTYPE_float16)
  return vload_half(0, (const half*)&value);
#elif defined(DTYPE_bfloat16)
  return as_float((uint)value << 16);
#elif defined(DTYPE_bool)
  return value != 0;
#elif INFINITIES && (defined(DTYPE_int8) || defined(DTYPE_int16))
  const int highest = (1 << (8 * sizeof(Stored) - 1)) - 1;
  return value == highest ? HIGHEST_SUM : value == ~highest ? ~HIGHEST_SUM : value;
#else
  return value;
#endif
}
