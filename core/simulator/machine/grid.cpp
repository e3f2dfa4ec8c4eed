#include "core/simulator/machine/grid.hpp"

#include <cxxabi.h>

namespace bufscope::sim {
namespace {

constexpr Int64 max_far_spans = Int64{1} << 21;
constexpr Int64 spare_spans = 500'000;

/// "tile" from the compilers' names for it, such as _ZZ9transposeE4tile.
std::string plain_name(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  const std::string full = demangled ? demangled.get() : name;
  const auto after_clangs_mark = full.rfind("_$_");
  return after_clangs_mark != std::string::npos ? full.substr(after_clangs_mark + 3) : full.substr(full.rfind(':') + 1);
}

}  // namespace

Area::Area(const Buffer& of, int number, bool is_variable)
    : buffer(&of),
      index(number),
      reported_as(is_variable ? -1 : number),
      first(of.address - of.footprint.front_bytes),
      spans(ceil_div(std::ssize(of.bytes), span_bytes)) {
  const ByteMask none(std::ssize(of.bytes));
  unordered = released = {none, none, none};
}

Grid::Grid(const Job& launch, const std::vector<Buffer>& buffers, const Settings& how, const Assumptions& assumptions,
           int worker_count, Int64 group_size)
    : job(launch),
      kernel(*launch.kernel),
      settings(how),
      shared(launch.shared_layout()),
      independent(assumptions.independent),
      workers(worker_count),
      blocks_per_group(group_size),
      buffer_count_(buffers.size()),
      by_region_(first_buffer_region + buffer_regions) {
  for (const Buffer& buffer : buffers)
    by_region_.at(region_of(buffer.address)) = &areas.emplace_back(buffer, areas.size(), false);
  for (const ModuleVariable& variable : kernel.variables) {
    const ByteSpan bytes = contents_.emplace_back(variable.contents);
    const ByteMask all = ByteMask(std::ssize(bytes)).complement();
    variables_.push_back(
        {base_of_region(first_variable_region + std::ssize(variables_)), bytes, {0, std::ssize(bytes), 0}, all, all});
  }
  for (const Buffer& variable : variables_) areas.emplace_back(variable, areas.size(), true);
  for (const int index : assumptions.tracked) areas[index].use = Area::Use::tracked;
  for (const Area& area : areas) max_spans_a_block += area.spans;
  max_spans_a_block = (max_spans_a_block + spare_spans) / workers;
  result.sites.resize(kernel.sites.size());
  result.blocks.resize(kernel.blocks.size());
  result.reaches.resize(buffers.size());
}

Fault& Grid::fault_for(FindingKind kind, const Area* area, const Witness& witness) {
  const int buffer = area == nullptr ? -1 : area->reported_as;
  const auto [entry, is_new] = faults_.try_emplace({buffer, kind});
  Fault& fault = entry->second;
  if (is_new) fault = {kind, buffer, witness, ByteMask(buffer < 0 ? 0 : std::ssize(area->buffer->bytes))};
  if (std::pair(witness.address, witness.block) < std::pair(fault.first.address, fault.first.block))
    fault.first = witness;
  return fault;
}

void Grid::report(FindingKind kind, const Area* area, std::uint64_t bytes, const Witness& witness) {
  const std::scoped_lock lock(mutex);
  Fault& fault = fault_for(kind, area, witness);
  const Address span = witness.address / span_bytes * span_bytes;
  if (const Address position = fault.buffer < 0 ? ~Address{0} : span - area->first;
      position < static_cast<Address>(fault.bytes.size())) {
    const std::uint64_t inside = bytes & bits_between(0, fault.bytes.size() - static_cast<Int64>(position));
    fault.bytes.add_word(static_cast<Int64>(position / span_bytes), inside);
    bytes &= ~inside;
  }
  if (bytes == 0) return;
  if (!fault.far_bytes.contains(span) && ++far_spans_ > max_far_spans) {
    require_order();
    fault.far_bytes_cut_short = true;
  } else {
    fault.far_bytes[span] |= bytes;
  }
}

void Grid::report(FindingKind kind, const Witness& witness, std::string text) {
  const std::scoped_lock lock(mutex);
  const auto known = faults_.find({-1, kind});
  if (known == faults_.end() || witness.block < known->second.first.block)
    fault_for(kind, nullptr, witness).text = std::move(text);
}

void Grid::print(Int64 block, const std::string& text) {
  const std::scoped_lock lock(mutex);
  if (std::ssize(text) > max_printed_bytes - printed_bytes_) require_order();
  if (printed_bytes_ > max_printed_bytes) return;
  printed_[block] += text.substr(0, max_printed_bytes - printed_bytes_);
  printed_bytes_ += std::ssize(text);
  if (printed_bytes_ > max_printed_bytes)
    printed_[block] += fmt::format("\n[The rest is left out: the limit is {} B.]\n", max_printed_bytes);
}

void Grid::give_up(std::exception_ptr why) {
  const std::scoped_lock lock(mutex);
  if (!failure) failure = std::move(why);
  given_up_ = true;
}

void Grid::check(Int64 steps) {
  if (given_up_ || settings.stop.stop_requested() || (settings.max_steps > 0 && (steps_ += steps) > settings.max_steps))
    throw Cancelled();
}

std::string Grid::describe(Address address) const {
  const auto within = [&](std::string_view what, const std::string& name, Address start, Int64 size) {
    return fmt::format("byte {} of {}{} ({} B)", static_cast<Int64>(address - start), what, plain_name(name), size);
  };
  if (const Int64 slot = shared_slot_of(address); space_of(address) == Space::shared && slot < std::ssize(shared)) {
    const bool is_variable = slot > 0 && slot < std::ssize(kernel.shared);
    return within(is_variable ? "the shared variable " : "", shared[slot].name,
                  shared_address(slot, shared[slot].offset), shared[slot].size);
  }
  if (const auto index = static_cast<std::size_t>(region_of(address) - first_variable_region);
      index < variables_.size())
    return within("the variable ", kernel.variables[index].name, variables_[index].address,
                  std::ssize(variables_[index].bytes));
  if (space_of(address) == Space::local)
    return fmt::format("byte {} of the thread's local memory", static_cast<Int64>(address - stack_address));
  if (space_of(address) == Space::parameter)
    return within("the kernel's parameters", "", parameter_window, kernel.parameter_bytes);
  if (address < shared_window) return fmt::format("byte {} from a null pointer", address);
  return fmt::format("address {:#x}, which is near no buffer", address);
}

Outcome Grid::outcome() && {
  for (auto& entry : faults_) {
    Fault& fault = result.faults.emplace_back(std::move(entry.second));
    if (fault.buffer < 0 && fault.text.empty()) fault.text = describe(fault.first.address);
  }
  for (const auto& block : printed_) result.printed += block.second;
  for (std::size_t i = 0; i < buffer_count_; ++i) {
    ByteMask& written = result.written.emplace_back(std::move(areas[i].unordered.written));
    ((written |= areas[i].unordered.atomic) |= areas[i].released.written) |= areas[i].released.atomic;
  }
  result.blocks_per_group = blocks_per_group;
  result.independent = independent;
  return std::move(result);
}

}  // namespace bufscope::sim
