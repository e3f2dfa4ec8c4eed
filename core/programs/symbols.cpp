#include "core/programs/symbols.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <filesystem>
#include <optional>
#include <set>
#include <span>

#include "core/support/demangle.hpp"

namespace bufscope {

namespace {

/// Without its parameters, which make a C++ name very long.
std::string readable(const char* symbol) {
  if (symbol == nullptr) return {};
  std::string name = demangled(symbol);
  int depth = 0;
  for (std::size_t at = name.rfind(')'); at != std::string::npos; --at) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string function_of(Dwarf_Die& scope) {
  Dwarf_Attribute attribute;
  const char* linked = dwarf_formstring(dwarf_attr_integrate(&scope, DW_AT_linkage_name, &attribute));
  return readable(linked != nullptr ? linked : dwarf_diename(&scope));
}

/// The place that an inlined function was called from.
Symbol caller_of(Dwarf_Die& inlined, Dwarf_Die& unit) {
  const auto number = [&](unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&inlined, name, &attribute), &value);
    return value;
  };
  Dwarf_Files* files = nullptr;
  const char* file = dwarf_getsrcfiles(&unit, &files, nullptr) == 0
                         ? dwarf_filesrc(files, number(DW_AT_call_file), nullptr, nullptr)
                         : nullptr;
  return {{}, file == nullptr ? "" : file, static_cast<int>(number(DW_AT_call_line))};
}

/// Things that cover ranges of addresses which do not overlap.
template <class Thing>
class ByAddress {
 public:
  void add(Dwarf_Addr begin, Dwarf_Addr end, Thing thing) { ranges_.try_emplace(begin, end, thing); }

  void add_ranges_of(Dwarf_Die die, Thing thing) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    // The linker moves code that it drops to address 0.
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
      if (begin > 1 && end > begin) add(begin, end, thing);
    }
  }

  [[nodiscard]] std::optional<Thing> at(Dwarf_Addr address) const {
    const auto after = ranges_.upper_bound(address);
    if (after == ranges_.begin() || address >= std::prev(after)->second.first) return std::nullopt;
    return std::prev(after)->second.second;
  }

 private:
  std::map<Dwarf_Addr, std::pair<Dwarf_Addr, Thing>> ranges_;
};

/// Namespaces, classes and functions can all hold more.
void index_functions(Dwarf_Die& parent, ByAddress<Dwarf_Die>& functions) {
  Dwarf_Die child;
  for (int more = dwarf_child(&parent, &child); more == 0; more = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) != 0) continue;
    if (tag == DW_TAG_subprogram) functions.add_ranges_of(child, child);
    if (tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
        tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
      index_functions(child, functions);
  }
}

/// Adds what was inlined into `parent` around `address`, the outermost first.
void add_inlined(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& found) {
  Dwarf_Die child;
  for (int more = dwarf_child(&parent, &child); more == 0; more = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) || dwarf_haspc(&child, address) <= 0)
      continue;
    if (tag == DW_TAG_inlined_subroutine) found.push_back(child);
    return add_inlined(child, address, found);
  }
}

/// libdw's full search loads a client for debuginfod servers, which takes longer than naming all frames. So it runs
/// only for a module whose debug link names a file beside it.
int find_debug_file(Dwfl_Module* module, void** user, const char* name, Dwarf_Addr base, const char* path,
                    const char* link, GElf_Word checksum, char** found) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(name).parent_path();
  std::error_code unreadable;
  const bool is_beside =
      link != nullptr && (fs::exists(folder / link, unreadable) || fs::exists(folder / ".debug" / link, unreadable));
  const auto search = is_beside ? dwfl_standard_find_debuginfo : dwfl_build_id_find_debuginfo;
  return search(module, user, name, base, path, link, checksum, found);
}

}  // namespace

// libdw's own searches read a whole table for each address, and need one that clang does not write.
class Symbols::Module {
 public:
  explicit Module(const std::string& path) {
    static constexpr Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, find_debug_file};
    session_.reset(dwfl_begin(&callbacks));
    Dwfl_Module* module = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    if (module == nullptr) return;
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; ++i) {
      GElf_Sym entry{};
      GElf_Addr start = 0;
      const char* name = dwfl_module_getsym_info(module, i, &entry, &start, nullptr, nullptr, nullptr);
      if (name != nullptr && GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_size > 0)
        names_.add(start, start + entry.st_size, name);
    }
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias_)) != nullptr;)
      units_.add_ranges_of(*unit, unit);
  }

  [[nodiscard]] std::vector<Symbol> at(Dwarf_Addr address) {
    std::vector<Symbol> symbols(1);
    Dwarf_Die* unit = units_.at(address - bias_).value_or(nullptr);
    std::vector<Dwarf_Die> functions;
    if (Dwarf_Line* line = unit == nullptr ? nullptr : dwarf_getsrc_die(unit, address - bias_)) {
      const char* file = dwarf_linesrc(line, nullptr, nullptr);
      symbols.back().file = file == nullptr ? "" : file;
      dwarf_lineno(line, &symbols.back().line);
      if (indexed_.insert(unit).second) index_functions(*unit, functions_);
      if (const std::optional<Dwarf_Die> function = functions_.at(address - bias_))
        add_inlined(functions.emplace_back(*function), address - bias_, functions);
    }
    for (; functions.size() > 1; functions.pop_back()) {
      symbols.back().function = function_of(functions.back());
      symbols.push_back(caller_of(functions.back(), *unit));
    }
    symbols.back().function =
        functions.empty() ? readable(names_.at(address).value_or(nullptr)) : function_of(functions.back());
    return symbols;
  }

 private:
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{nullptr, dwfl_end};
  Dwarf_Addr bias_ = 0;
  ByAddress<const char*> names_;
  ByAddress<Dwarf_Die*> units_;
  std::set<Dwarf_Die*> indexed_;
  ByAddress<Dwarf_Die> functions_;
};

std::vector<Symbol> Symbols::at(const std::string& module, Int64 offset) {
  std::error_code gone;
  const auto written = std::filesystem::last_write_time(module, gone);
  auto& [known_as_of, known] = modules_[module];
  if (!known || (!gone && written != known_as_of)) {
    known = std::make_shared<Module>(module);
    known_as_of = written;
  }
  // The call itself ends at the byte before.
  return known->at(offset - 1);
}

}  // namespace bufscope
