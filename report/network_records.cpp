#include "report/network_records.hpp"

#include <fmt/format.h>

#include "base/cells.hpp"
#include "base/real.hpp"

namespace systolic {
namespace {

template <class Value>
Field field_of(const std::optional<Value>& value) {
  return value ? Field(*value) : Field();
}

void append(Record& record, const Record& more) {
  record.insert(record.end(), more.begin(), more.end());
}

Record cost_fields(const NetworkCost& cost, const MemorySystem& memory,
                   std::optional<double> clock_mhz) {
  const auto& [ticks, sram, macs] = cost.counts;
  const double busy = cost.ticks_due_to(Bottleneck::kCompute);
  return {
      {"macs", macs.total},
      {"ticks", ticks.total()},
      {"stall_ticks", ticks.stall},
      {"utilization", cost.utilization()},
      {"dram_bytes", cost.dram.total()},
      {"energy_pj", cost.energy.total()},
      {"bottleneck", std::string(kBottleneckNames[cost.bottleneck(memory)])},
      {"modelled_seconds", clock_mhz ? Field(real(ticks.total()) / (*clock_mhz * 1e6)) : Field()},
      {"load_ticks", ticks.load},
      {"compute_ticks", ticks.compute},
      {"drain_ticks", ticks.drain},
      {"folds", cost.folds},
      {"mapping_efficiency", busy / real(cost.streaming_ticks)},
      {"sram_a_reads", sram.a_reads},
      {"sram_b_reads", sram.b_reads},
      {"sram_c_writes", sram.c_writes},
      {"sram_c_reads", sram.c_reads},
      {"dram_a_read_bytes", cost.dram.a_read_bytes},
      {"dram_b_read_bytes", cost.dram.b_read_bytes},
      {"dram_c_write_bytes", cost.dram.c_write_bytes},
      {"dram_c_read_bytes", cost.dram.c_read_bytes},
      {"macs_per_dram_byte", real(macs.total) / real(cost.dram.total())},
      {"mac_energy_pj", cost.energy.macs},
      {"register_energy_pj", cost.energy.registers},
      {"sram_energy_pj", cost.energy.sram},
      {"dram_energy_pj", cost.energy.dram}};
}

/// `entry` is null for the total.
Record network_record(const LayerResult* entry, const NetworkCost& cost,
                      const NetworkOptions& options) {
  const auto of_layer = [&](const auto& get) { return entry ? Field(get(*entry)) : Field(); };
  Record record{{"layer", entry != nullptr ? entry->layer.name : "total"},
                {"m", of_layer([](const LayerResult& own) { return own.layer.shape.m; })},
                {"k", of_layer([](const LayerResult& own) { return own.layer.shape.k; })},
                {"n", of_layer([](const LayerResult& own) { return own.layer.shape.n; })},
                {"groups", of_layer([](const LayerResult& own) { return own.layer.groups; })},
                {"outputs", of_layer([](const LayerResult& own) {
                   return own.layer.macs() / own.layer.shape.k;
                 })},
                {"dataflow", of_layer([](const LayerResult& own) {
                   return std::string(kDataflowNames[own.schedule.mode().dataflow]);
                 })}};
  append(record, cost_fields(cost, options.machine.memory, options.machine.clock_mhz));
  record.emplace_back("stall_free_bandwidth", field_of(cost.stall_free_bandwidth));
  if (options.values) {
    record.emplace_back("zero_operand_macs", cost.counts.macs.with_zero_operand);
    // With a letter in front, so that no spreadsheet takes it for a number.
    record.emplace_back("checksum", of_layer([](const LayerResult& own) {
                          return fmt::format("x{:016x}", own.values.value().checksum);
                        }));
  }
  record.emplace_back("mapping", of_layer([](const LayerResult& own) {
                        return own.tiling ? own.tiling->text() : "plain";
                      }));
  record.emplace_back("dram_lower_bound_bytes", cost.traffic_lower_bound);
  return record;
}

}  // namespace

Record layer_record(const LayerResult& entry, const NetworkOptions& options) {
  return network_record(&entry, entry, options);
}

bool is_named_total(const LayerResult& entry) {
  return normalize_name(trim(entry.layer.name)) == "total";
}

Record total_record(const NetworkResult& result) {
  return network_record(nullptr, result.total, result.options);
}

Record design_record(const DesignResult& design, const NetworkOptions& options) {
  const auto& [number, array, dataflow, memory] = design.design;
  const auto kb = [&sizes = memory.sram_bytes](Index Scratchpads::*pad) {
    return sizes ? Field(static_cast<double>((*sizes).*pad) / 1024) : Field();
  };
  Record record{{"design", number},
                {"rows", array.rows},
                {"cols", array.cols},
                {"pes", array.pes()},
                {"dataflow", std::string(dataflow_or_best(dataflow))},
                {"sram_a_kb", kb(&Scratchpads::a)},
                {"sram_b_kb", kb(&Scratchpads::b)},
                {"sram_c_kb", kb(&Scratchpads::c)},
                {"dram_bandwidth", field_of(memory.dram_bandwidth)},
                {"dram_latency", memory.dram_latency},
                {"pareto", design.pareto}};
  append(record, cost_fields(design.cost, memory, options.machine.clock_mhz));
  return record;
}

void write_csv(const NetworkResult& result, const TextSink& write) {
  const Record total = total_record(result);
  write(csv_header(total));
  for (const LayerResult& entry : result.layers) {
    Record record = layer_record(entry, result.options);
    if (is_named_total(entry)) record.front().second = entry.layer.name + " (layer)";
    write(csv_row(record));
  }
  write(csv_row(total));
}

void write_csv(const SweepResult& result, const TextSink& write) {
  // A shard may have no design, and still has its header.
  write(csv_header(design_record({}, result.options.network)));
  for (const DesignResult& design : result.designs) {
    write(csv_row(design_record(design, result.options.network)));
  }
}

}  // namespace systolic
