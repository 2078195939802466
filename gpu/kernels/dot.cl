// A sum in log n steps. Each work-group adds neighbours in pairs, then pairs of pairs, and leaves
// one partial sum; later launches treat those the same way. Together they form one binary tree,
// whatever the size of a work-group.
//
//   p0  p1  p2  p3
//    \ /     \ /
//     +       +
//      \_____/
//         +

// The first level takes products of A and B, with `sums` null; the others take `sums`.
kernel void dot_tree(int count, global const Stored* a, global const Stored* b,
                     global const Sum* sums, global Sum* partial_sums) {
  local Sum terms[MAX_GROUP];
  const int index = get_global_id(0);
  const int item = get_local_id(0);

  Sum term = ZERO;
  if (index < count) {
    term = add(term, sums ? sums[index] : multiply(widen(a[index]), widen(b[index])));
  }
  terms[item] = term;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int gap = 1; gap < get_local_size(0); gap *= 2) {
    // The first work-items take the pairs. PoCL 3.1 miscompiles the form in which each keeps to
    // its own term.
    const int left = 2 * gap * item;
    if (left < get_local_size(0)) terms[left] = add(terms[left], terms[left + gap]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == 0) store_sums(partial_sums, get_group_id(0), 1, terms[0]);
}
