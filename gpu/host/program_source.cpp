// Uses the standard library alone, so that bench/gpu_standalone.cpp can be built with it.

#include "gpu/host/program_source.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace systolic::gpu {
namespace {

std::string define_text(std::string_view name, std::string_view value) {
  return std::string("#define ").append(name).append(" ").append(value).append("\n");
}

std::string_view opencl_type(DType dtype) {
  constexpr EnumNames<DType, 9> kTypes{
      "type", {"uchar", "char", "short", "int", "long", "ushort", "ushort", "float", "double"}};
  return kTypes[dtype];
}

bool has_infinities(const Arithmetic& arithmetic) {
  return is_integer(arithmetic.dtype) && arithmetic.operators.zero_is_infinite();
}

std::string type_definitions(const Arithmetic& arithmetic) {
  const DType sum = accumulator_dtype(arithmetic.dtype);
  const std::string flag = byte_size(sum) == 1 ? "char" : byte_size(sum) == 4 ? "int" : "long";
  Word zero = 0;
  Word nan = 0;
  visit_dtype(arithmetic.dtype, [&]<class T>(T) {
    using Wide = Accumulator<T>;
    zero = to_word(visit_add_operator(arithmetic.operators.add,
                                      []<class Op>(Op) { return Op::template kIdentity<Wide>; }));
    nan = to_word(std::numeric_limits<Wide>::quiet_NaN());
  });
  return define(std::string("DTYPE_").append(kDTypeNames[arithmetic.dtype]), 1) +
         define_text("STORED", opencl_type(arithmetic.dtype)) +
         define_text("SUM", opencl_type(sum)) + define_text("FLAG", flag) +
         define_text("BITS", "u" + flag) + define_text("ZERO_BITS", std::to_string(zero) + "UL") +
         define_text("NAN_BITS", std::to_string(nan) + "UL") + define("IS_FLOAT", is_float(sum)) +
         define("INFINITIES", has_infinities(arithmetic));
}

/// `special` is the form for the operator's role, if that has one.
std::string operator_function(std::string_view role, Operator op, DType dtype,
                              std::string_view OpenClForm::*special) {
  const OpenClForm form = visit_operator(op, []<class Op>(Op) { return Op::kOpenCl; });
  std::string_view body;
  if (dtype == DType::kBool) body = form.on_bool;
  if (is_float(dtype)) body = form.on_float;
  if (body.empty()) body = form.*special;
  if (body.empty()) body = form.general;
  return std::string("INLINE Lanes ")
      .append(role)
      .append(operator_name(op))
      .append("(Lanes a, Lanes b) { return ")
      .append(body)
      .append("; }\n");
}

std::string operator_definitions(const Arithmetic& arithmetic) {
  const auto as_mul = has_infinities(arithmetic) ? &OpenClForm::saturating : &OpenClForm::general;
  std::string text = "#line 1 \"operators\"\n";
  for (int code = 0; code < kOperatorCount; ++code) {
    const auto op = static_cast<Operator>(code);
    text += operator_function("product_", op, arithmetic.dtype, as_mul);
    if (code >= kAddOperatorCount) continue;
    text += operator_function("sum_", op, arithmetic.dtype, &OpenClForm::as_add);
  }
  const auto [add, mul] = arithmetic.operators;
  return text + define_text("add", std::string("sum_").append(operator_name(add))) +
         define_text("multiply", std::string("product_").append(operator_name(mul)));
}

}  // namespace

std::string define(std::string_view name, Index value) {
  return define_text(name, std::to_string(value));
}

std::string kernel_text(std::string_view name) {
  const std::string file = std::string(name) + ".cl";
  const auto files = kernel_files();
  const auto found = std::ranges::find(files, file, &EmbeddedFile::name);
  if (found == files.end()) throw RunError("the kernel file " + file + " is not in this build");
  return ("#line 1 \"" + file + "\"\n").append(found->text);
}

std::string prelude(const Arithmetic& arithmetic, int width) {
  return type_definitions(arithmetic) + define("WIDTH", width) +
         define("MASKED", arithmetic.masked) + define("FUSED", arithmetic.fused) +
         kernel_text("numbers") + operator_definitions(arithmetic) + kernel_text("entries");
}

std::string function_name(const KernelChoice& choice) {
  std::string name(kKernelNames[choice.kernel]);
  if (choice.blocking) name.append("_").append(kFamilyNames[choice.blocking->family]);
  return name;
}

std::string product_source(const Arithmetic& arithmetic, const KernelChoice& choice) {
  const std::string text = kernel_text(function_name(choice));
  if (!choice.blocking) return prelude(arithmetic, choice.kernel == Kernel::kVec4 ? 4 : 1) + text;

  const Blocking& blocking = *choice.blocking;
  std::string shape =
      define("ITEM_ROWS", blocking.item_rows) + define("ITEM_VECTORS", blocking.item_vectors);
  if (blocking.family == Family::kGpu) {
    shape += define("GROUP_ROWS", blocking.group_rows) + define("GROUP_COLS", blocking.group_cols) +
             define("DEPTH", blocking.depth) + define("TILE_PADDING", kTilePadding);
  }
  return prelude(arithmetic, blocking.width) + shape + text;
}

}  // namespace systolic::gpu
