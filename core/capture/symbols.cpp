#include "core/capture/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>
#include <span>

namespace bufscope {

namespace {

template <class T>
using Malloced = std::unique_ptr<T, decltype([](T* memory) { std::free(memory); })>;

/// Without its parameters, which make a C++ name very long.
std::string readable(const char* symbol) {
  if (symbol == nullptr) return {};
  const Malloced<char> whole(
      std::string_view(symbol).starts_with("_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr);
  if (!whole) return symbol;
  std::string name = whole.get();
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

/// Adds the functions around `address`, the outermost first. A namespace or a class has no addresses, but its members
/// do.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& found) {
  Dwarf_Die child;
  for (int more = dwarf_child(&parent, &child); more == 0; more = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if ((is_function || tag == DW_TAG_lexical_block) && dwarf_haspc(&child, address) > 0) {
      if (is_function) found.push_back(child);
      find_functions(child, address, found);
      return true;
    }
    const bool may_hold = tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                          tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
    if (may_hold && find_functions(child, address, found)) return true;
  }
  return false;
}

}  // namespace

class Symbols::Module {
 public:
  explicit Module(const std::string& path) {
    static constexpr Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo};
    session_.reset(dwfl_begin(&callbacks));
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  [[nodiscard]] std::vector<Symbol> at(Dwarf_Addr address) const {
    std::vector<Symbol> symbols(1);
    if (module_ == nullptr) return symbols;
    // Clang writes no table from addresses to units.
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = nullptr;
    while ((unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr && dwarf_haspc(unit, address - bias) <= 0) {
    }
    std::vector<Dwarf_Die> functions;
    if (Dwarf_Line* line = unit == nullptr ? nullptr : dwarf_getsrc_die(unit, address - bias)) {
      const char* file = dwarf_linesrc(line, nullptr, nullptr);
      symbols.back().file = file == nullptr ? "" : file;
      dwarf_lineno(line, &symbols.back().line);
      find_functions(*unit, address - bias, functions);
    }
    for (; functions.size() > 1; functions.pop_back()) {
      symbols.back().function = function_of(functions.back());
      symbols.push_back(caller_of(functions.back(), *unit));
    }
    GElf_Off within = 0;
    GElf_Sym entry{};
    const char* name = dwfl_module_addrinfo(module_, address, &within, &entry, nullptr, nullptr, nullptr);
    symbols.back().function = !functions.empty()       ? function_of(functions.back())
                              : within < entry.st_size ? readable(name)
                                                       : "";
    return symbols;
  }

 private:
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
};

std::vector<Symbol> Symbols::at(const std::string& module, Int64 offset) {
  std::shared_ptr<Module>& known = modules_[module];
  if (!known) known = std::make_shared<Module>(module);
  // The call itself ends at the byte before.
  return known->at(offset - 1);
}

}  // namespace bufscope
