#include "python/bindings.hpp"
#include "python/call.hpp"
#include "python/operands.hpp"
#include "python/settings.hpp"
#include "report/json_report.hpp"
#include "report/page/page.hpp"
#include "report/summary.hpp"

namespace systolic::python {
namespace {

/// The arguments of `matmul`. Only the constructor needs the GIL.
class ProductCall {
 public:
  ProductCall(const nb::tuple& arrays, const nb::dict& texts, const Messages& messages)
      : operands_(arrays[0], arrays[1]) {
    if (!arrays[2].is_none()) mask_.emplace(arrays[2]);
    if (!arrays[3].is_none()) addend_.emplace(arrays[3]);
    apply_keywords("matmul", texts, operands_.settings() + product_settings(options, messages));
    check_product_options(options, {.mask = mask_.has_value(), .page = true});
    options.machine.progress = interruptible();
  }

  Problem load(const Messages& messages) {
    const Semiring semiring = operands_.semiring();
    const Shape shape = operands_.checked_shape();
    check_product_fits(options, shape, semiring, messages);
    if (mask_) {
      WriteBack::check_mask_sides(shape, mask_->checked_sides(DType::kBool));
      options.write_back.mask = mask_->share({OperatorPair::parse("boolean"), DType::kBool});
    }
    if (addend_) {
      const DType dtype = semiring.sum_encoding().dtype;
      WriteBack::check_addend_sides(shape, addend_->checked_sides(dtype));
      options.write_back.addend = addend_->share({operands_.pair, dtype});
    }
    return {operands_.a.share(semiring), operands_.b.share(semiring), operands_.pair};
  }

  ProductOptions options;

 private:
  Operands operands_;
  std::optional<ArrayFile> mask_;
  std::optional<ArrayFile> addend_;
};

nb::dict matmul(const nb::tuple& arrays, const nb::dict& settings, bool with_page) {
  Remarks remarks;
  const Messages messages = remarks.messages();
  ProductCall call(arrays, settings, messages);
  auto& recording = call.options.traces.recording;
  if (with_page) recording = std::make_shared<Recording>();
  std::optional<Problem> problem;
  ProductResult result = without_gil([&] {
    problem = call.load(messages);
    return run_product(*problem, call.options, messages);
  });
  if (result.overflow) messages.warn(overflow_warning(problem->semiring(), *result.overflow));

  remarks.add_checks(result.checks);
  nb::dict outcome = remarks.outcome();
  outcome["report"] = to_str(json_report(*problem, result));
  outcome["summary"] = to_str(summary(*problem, result));
  if (with_page) {
    outcome["page"] =
        to_str(without_gil([&] { return html_page(*problem, result, recording.get()); }));
  }
  add_values(outcome, std::move(result.c), problem->semiring().integer_infinities());
  return outcome;
}

}  // namespace

void define_product(nb::module_& module) { module.def("matmul", matmul); }

}  // namespace systolic::python
