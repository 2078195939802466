// A FIR filter on a line. Each PE holds a weight. Sums move east a PE a tick and samples at half
// that speed, so a sum meets an older sample in each PE.

#include <iostream>
#include <systolic/open_array.hpp>
#include <vector>

using namespace systolic;

struct Tap {
  double weight = 0;
  In<double> sample_in, sum_in;
  Out<double> sample_out, sum_out;

  Fields fields() {
    return {{"weight", weight},
            {"sample_in", sample_in},
            {"sum_in", sum_in},
            {"sample_out", sample_out},
            {"sum_out", sum_out}};
  }

  void step() {
    sample_out = sample_in;
    if (sample_in || sum_in) sum_out = sum_in.value_or(0) + weight * sample_in.value_or(0);
  }
};

std::vector<double> filter_on_array(const std::vector<double>& weights,
                                    const std::vector<double>& samples) {
  OpenArray<Tap> array(Space::line(std::ssize(weights)));
  for (const Position at : array.space()) array[at].weight = weights[at.col];

  array.connect(&Tap::sample_out, kEast, &Tap::sample_in, 2);
  array.connect(&Tap::sum_out, kEast, &Tap::sum_in);
  array.feed(&Tap::sample_in, {0, 0}, samples);
  array.leave_empty(&Tap::sum_in);
  array.discard(&Tap::sample_out);
  array.collect(&Tap::sum_out);

  array.run();
  return array.output_values(&Tap::sum_out, {0, std::ssize(weights) - 1});
}

std::vector<double> filter_directly(const std::vector<double>& weights,
                                    const std::vector<double>& samples) {
  std::vector<double> filtered(samples.size() + weights.size() - 1);
  for (std::size_t k = 0; k < weights.size(); ++k) {
    for (std::size_t n = 0; n < samples.size(); ++n) filtered[n + k] += weights[k] * samples[n];
  }
  return filtered;
}

int main() try {
  const std::vector<double> weights{0.5, 0.25, -0.125, 2};
  const std::vector<double> samples{3, 1, 0, 0, 4, -1, 5, 9, 2, 6};

  const std::vector<double> filtered = filter_on_array(weights, samples);
  for (const double value : filtered) std::cout << value << '\n';
  return filtered == filter_directly(weights, samples) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
