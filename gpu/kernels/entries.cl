// What every kernel is written in: loading entries, folding a product into a sum, storing sums.
// Under MASKED an entry carries its presence with it, as a PE's register carries its valid bit.

typedef struct {
  Sum value;
#if MASKED
  Flag present;  // All ones or all zeros.
#endif
} Entry;

typedef struct {
  Lanes value;
#if MASKED
  Flags present;
#endif
} Entries;

// A is m×k and B is k×n, row-major. A null mask means that nothing is absent. With `resume`, the
// sums go on from those in C, which holds the products of an earlier part of k.
#define PRODUCT_PARAMETERS                                                                   \
  int m, int k, int n, global const Stored *restrict a, global const uchar *restrict a_mask, \
      global const Stored *restrict b, global const uchar *restrict b_mask,                  \
      global Sum *restrict c, int resume

INLINE Entry load_entry(global const Stored* values, global const uchar* mask, int index) {
  Entry entry;
  entry.value = widen(values[index]);
#if MASKED
  entry.present = !mask || mask[index] ? -1 : 0;
#endif
  return entry;
}

// Reads at most `count` neighbours, and none if it is below 1. The other lanes are filler.
INLINE Entries load_entries(global const Stored* values, global const uchar* mask, int index,
                            int count) {
  StoredLanes stored = (StoredLanes)0;
  if (count < WIDTH) {
    for (int lane = 0; lane < count; ++lane) LANE(Stored, stored, lane) = values[index + lane];
  } else if (index % WIDTH == 0) {
    // A GPU makes one wide load only of an address that it knows to be aligned.
    stored = ((global const StoredLanes*)values)[index / WIDTH];
  } else {
    stored = load_wide(values + index);
  }
  Entries entries;
#pragma unroll
  for (int lane = 0; lane < WIDTH; ++lane) {
    LANE(Sum, entries.value, lane) = widen(LANE(Stored, stored, lane));
#if MASKED
    LANE(Flag, entries.present, lane) = lane < count && (!mask || mask[index + lane]) ? -1 : 0;
#endif
  }
  return entries;
}

INLINE Entry entry_in_lane(Entries entries, int lane) {
  Entry entry;
  entry.value = LANE(Sum, entries.value, lane);
#if MASKED
  entry.present = LANE(Flag, entries.present, lane);
#endif
  return entry;
}

// Adds the product of `a` and each lane of `b` to that lane of `sum`.
INLINE Lanes fold(Lanes sum, Entry a, Entries b) {
#if FUSED
  const Lanes next = fma((Lanes)a.value, b.value, sum);
#else
  const Lanes next = add(sum, multiply((Lanes)a.value, b.value));
#endif
#if MASKED
  return (Flags)a.present & b.present ? next : sum;
#else
  return next;
#endif
}

// The sums from which to start at `index`, of which `count` lie inside C.
INLINE Lanes starting_sums(global const Sum* c, int index, int count, int resume) {
  if (!resume) return ZERO;
  if (count >= WIDTH) return load_wide(c + index);
  Lanes sums = ZERO;
  for (int lane = 0; lane < count; ++lane) LANE(Sum, sums, lane) = c[index + lane];
  return sums;
}

INLINE void store_sums(global Sum* c, int index, int count, Lanes sums) {
  sums = canonical(sums);
  if (count >= WIDTH) {
    store_wide(sums, c + index);
  } else {
    const Lanes edge = sums;
    for (int lane = 0; lane < count; ++lane) c[index + lane] = LANE(const Sum, edge, lane);
  }
}
