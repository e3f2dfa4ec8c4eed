#include "core/simulator/ptx/parser.hpp"

#include <algorithm>
#include <bit>

#include "core/geometry/layout.hpp"
#include "core/simulator/ptx/operands.hpp"

namespace bufscope::sim {
namespace {

constexpr int max_nesting = 64;

const std::map<std::string_view, Space> spaces{{".reg", Space::reg},        {".global", Space::global},
                                               {".const", Space::constant}, {".shared", Space::shared},
                                               {".local", Space::local},    {".param", Space::parameter}};

void flatten_into(std::vector<Operand>& scalars, Operand value) {
  if (value.kind != Operand::Kind::list) return scalars.push_back(std::move(value));
  for (Operand& part : value.parts) flatten_into(scalars, std::move(part));
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& name) : tokens_(text, name) {}

  Module parse() && {
    if (!tokens_.at(".version")) tokens_.expected("'.version', which starts a PTX file");
    while (!tokens_.at(Token::Kind::end)) read_top_level();
    return std::move(module_);
  }

 private:
  void read_top_level() {
    if (tokens_.at(".version")) return skip_line();
    if (tokens_.at(".target")) return read_target();
    if (tokens_.take_if(".address_size")) {
      if (read_count(tokens_, 64) != 64) tokens_.fail("the simulator runs only PTX with 64-bit addresses");
      return;
    }
    if (tokens_.take_if(".section")) return skip_past("}");
    if (tokens_.at(".pragma") || tokens_.at(".alias")) return skip_past(";");
    if (read_debug_directive()) return;
    const bool is_extern = tokens_.at(".extern");
    while (tokens_.at(".visible") || tokens_.at(".extern") || tokens_.at(".weak") || tokens_.at(".common"))
      tokens_.take();
    if (tokens_.at(".entry") || tokens_.at(".func")) return read_function();
    if (tokens_.at(".tex")) return skip_past(";");
    // Linked files are one text, in which a declaration may follow its definition.
    decltype(module_.variables) declared;
    read_variables(is_extern ? declared : module_.variables);
    module_.variables.merge(declared);
  }

  void skip_line() {
    for (const int line = tokens_.peek().line; !tokens_.at(Token::Kind::end) && tokens_.peek().line == line;)
      tokens_.take();
  }

  void read_target() {
    for (const int line = tokens_.peek().line; !tokens_.at(Token::Kind::end) && tokens_.peek().line == line;) {
      if (tokens_.take().text == "texmode_independent") module_.is_opencl = true;
    }
  }

  void skip_past(std::string_view mark) {
    while (tokens_.take().text != mark) continue;
  }

  using Place = std::array<Int64, 3>;  // File, line and column.
  Place read_place() {
    return {read_count(tokens_, max_side), read_count(tokens_, max_side), read_count(tokens_, max_side)};
  }

  int add_location(const Place& place, int inlined_at) {
    module_.locations.push_back({place[0], static_cast<int>(place[1]), inlined_at});
    return latest_[place] = static_cast<int>(module_.locations.size()) - 1;
  }

  bool read_debug_directive() {
    if (tokens_.take_if(".file")) {
      std::string& name = module_.files[read_count(tokens_, max_side)];
      name = tokens_.string();
      if (tokens_.at(Token::Kind::string)) name += "/" + tokens_.string();
      while (tokens_.take_if(",")) tokens_.take();
      return true;
    }
    if (!tokens_.take_if(".loc")) return false;
    const Place place = read_place();
    int inlined_at = -1;
    while (tokens_.take_if(",")) {
      if (tokens_.word() == "inlined_at") {
        const Place caller = read_place();
        inlined_at = latest_.contains(caller) ? latest_[caller] : add_location(caller, -1);
      } else {
        static_cast<void>(read_operand(tokens_));
      }
    }
    // Line 0 marks code that the compiler made, which stays with the line before.
    if (place[1] != 0) location_ = add_location(place, inlined_at);
    return true;
  }

  /// Everything of a declaration before the name.
  Variable read_attributes() {
    const auto space = spaces.find(tokens_.peek().text);
    if (space == spaces.end()) tokens_.expected("a declaration");
    tokens_.take();
    Variable variable{.space = space->second};
    for (bool of_pointee = false; tokens_.at(Token::Kind::directive);) {
      const std::string_view word = tokens_.take().text;
      of_pointee = of_pointee || word == ".ptr";
      if (word == ".attribute") skip_past(")");
      if (word == ".v2" || word == ".v4") variable.count = word.back() - '0';
      if (const auto type = type_named(word.substr(1))) variable.type = type;
      if (word != ".align") continue;
      const Int64 alignment = read_count(tokens_, 1024);
      if (!std::has_single_bit(static_cast<unsigned>(alignment))) tokens_.fail("an alignment must be a power of two");
      if (!of_pointee) variable.alignment = alignment;
    }
    variable.alignment = std::max(variable.alignment, variable.size_bytes());
    return variable;
  }

  Variable read_declarator(Variable variable) {
    variable.name = tokens_.word();
    if (tokens_.take_if("<")) {
      variable.family = read_count(tokens_, max_side);
      tokens_.expect(">");
    }
    while (tokens_.take_if("[")) {
      variable.count *= tokens_.at("]") ? 0 : read_count(tokens_, max_side / std::max<Int64>(variable.count, 1));
      tokens_.expect("]");
    }
    if (tokens_.take_if("=")) flatten_into(variable.initialiser, read_operand(tokens_));
    if (variable.count == 0) variable.count = std::ssize(variable.initialiser);
    return variable;
  }

  void read_variables(std::map<std::string, Variable, std::less<>>& into) {
    const Variable common = read_attributes();
    do {
      const Variable variable = read_declarator(common);
      into[variable.family > 0 ? variable.name + "<>" : variable.name] = variable;
    } while (tokens_.take_if(","));
    tokens_.expect(";");
  }

  std::vector<std::string> read_parameters(Scope& scope) {
    std::vector<std::string> names;
    if (!tokens_.take_if("(")) return names;
    while (!tokens_.take_if(")")) {
      if (!names.empty()) tokens_.expect(",");
      const Variable parameter = read_declarator(read_attributes());
      scope.variables[names.emplace_back(parameter.name)] = parameter;
    }
    return names;
  }

  void read_function() {
    Function function{.is_entry = tokens_.take().text == ".entry"};
    function.results = read_parameters(function.scopes[0]);
    function.name = tokens_.word();
    function.parameters = read_parameters(function.scopes[0]);
    while (tokens_.at(Token::Kind::directive)) {
      const std::string_view directive = tokens_.take().text;
      if (directive == ".pragma") skip_past(";");
      Int64 product = 1;
      Dim3 sizes{1, 1, 1};
      for (std::size_t axis = 0; tokens_.at(Token::Kind::number) || tokens_.take_if(","); ++axis) {
        const Int64 size = read_count(tokens_, max_side);
        product = std::min(product * size, max_side);
        if (axis < sizes.size()) sizes[axis] = size;
      }
      if (directive == ".reqntid") function.required_block = sizes;
      if (directive == ".maxntid" || directive == ".reqntid") function.max_threads = product;
    }
    location_ = -1;
    function.has_body = tokens_.take_if("{");
    if (function.has_body) {
      read_scope(function, 0, 0);
    } else {
      tokens_.expect(";");
    }
    Function& known = module_.functions[function.name];
    if (!known.has_body) known = std::move(function);
  }

  void read_scope(Function& function, int scope, int depth) {
    if (depth > max_nesting) tokens_.fail("braces nest too deeply");
    while (!tokens_.take_if("}")) {
      if (tokens_.take_if("{")) {
        function.scopes.push_back({scope});
        read_scope(function, static_cast<int>(function.scopes.size()) - 1, depth + 1);
      } else if (tokens_.at(".pragma")) {
        skip_past(";");
      } else if (tokens_.at_label()) {
        read_label(function, function.scopes[scope]);
      } else if (!tokens_.at(Token::Kind::directive)) {
        function.instructions.push_back(read_instruction(scope));
      } else if (!read_debug_directive()) {
        tokens_.take_if(".extern");
        read_variables(function.scopes[scope].variables);
      }
    }
  }

  void read_label(const Function& function, Scope& scope) {
    const std::string label = tokens_.word();
    tokens_.expect(":");
    if (tokens_.at(".callprototype") || tokens_.at(".calltargets")) return skip_past(";");
    if (tokens_.take_if(".branchtargets")) {
      scope.branch_targets[label] = read_operands();
    } else {
      scope.labels[label] = static_cast<int>(function.instructions.size());
    }
  }

  std::vector<Operand> read_operands() {
    std::vector<Operand> operands;
    while (!tokens_.take_if(";")) {
      if (!operands.empty()) tokens_.expect(",");
      // Clang leaves the debugger's labels in the middle of a call.
      while (tokens_.at_label() || tokens_.at(".loc")) {
        if (!read_debug_directive()) skip_past(":");
      }
      operands.push_back(read_operand(tokens_));
    }
    return operands;
  }

  Instruction read_instruction(int scope) {
    Instruction instruction{.scope = scope, .ptx_line = tokens_.peek().line, .location = location_};
    if (tokens_.take_if("@")) instruction.guard = read_operand(tokens_);
    if (!tokens_.at(Token::Kind::word)) tokens_.expected("an instruction");
    instruction.text = tokens_.word();
    while (tokens_.at(Token::Kind::directive)) instruction.text += tokens_.take().text;
    instruction.operands = read_operands();
    return instruction;
  }

  Tokens tokens_;
  Module module_;
  int location_ = -1;
  std::map<Place, int> latest_;
};

}  // namespace

Module parse_ptx(std::string_view text, const std::string& name) { return Parser(text, name).parse(); }

}  // namespace bufscope::sim
