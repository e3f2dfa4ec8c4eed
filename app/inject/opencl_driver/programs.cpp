// The calls that make and build programs. A binary holds the sources and options that it was built from.
#include "app/inject/opencl_driver/programs.hpp"

#include <cstring>

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/gpu/source_places.hpp"
#include "core/compilers/options.hpp"
#include "core/support/json.hpp"
#include "core/support/text.hpp"

namespace bufscope::cl {
namespace {

using BuildNotice = void(CL_CALLBACK*)(cl_program, void*);

Program& new_program(Call& call, Context& context) {
  auto& program = make<Program>(&context);
  program.name = fmt::format("program{}.cl", call.gpu.recorder.count_program());
  program.at_end = [&program](Call&) {
    program.module.reset();
    program.kernels = {};
    program.units = {};
    std::string().swap(program.source);
  };
  log_object(call, program, {.kind = ObjectKind::program});
  return program;
}

std::string binary_of(const Program& program) {
  if (program.type == CL_PROGRAM_BINARY_TYPE_NONE) return {};
  Json units = Json::array();
  for (const sim::OpenclUnit& unit : program.units)
    units.push_back({unit.name, unit.text, unit.options, unit.folder.string(), unit.headers, unit.first_line});
  std::string binary;
  Json::to_cbor({{"bufscope", program.type}, {"units", units}}, binary);
  return binary;
}

cl_program from_source(Call& call, cl_context context, cl_uint count, const char** parts, const size_t* lengths) {
  auto& owner = find<Context>(call, context);
  if (count == 0 || parts == nullptr || std::count(parts, parts + count, nullptr) > 0)
    refuse_with(CL_INVALID_VALUE, "it was given no source, or a null pointer among its parts");
  Program& program = new_program(call, owner);
  for (cl_uint i = 0; i < count; ++i) {
    const bool has_length = lengths != nullptr && lengths[i] > 0;
    program.source.append(parts[i], has_length ? ::strnlen(parts[i], lengths[i]) : std::strlen(parts[i]));
  }
  return handle_of(&program);
}

cl_program from_binary(Call& call, cl_context context, cl_uint count, const cl_device_id* devices,
                       const size_t* lengths, const unsigned char** binaries, cl_int* statuses) {
  auto& owner = find<Context>(call, context);
  check_devices(count, devices);
  if (count == 0 || lengths == nullptr || binaries == nullptr || binaries[0] == nullptr)
    refuse_with(CL_INVALID_VALUE, "it was given no binary");
  std::vector<sim::OpenclUnit> units;
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  try {
    const Json binary = Json::from_cbor(binaries[0], binaries[0] + lengths[0]);
    type = binary.at("bufscope");
    for (const Json& unit : binary.at("units"))
      units.push_back({unit.at(0), unit.at(1), unit.at(2), unit.at(3).get<std::string>(), unit.at(4), unit.at(5)});
  } catch (const Json::exception&) {
    units.clear();
  }
  if (statuses != nullptr) std::fill_n(statuses, count, units.empty() ? CL_INVALID_BINARY : CL_SUCCESS);
  if (units.empty()) refuse_with(CL_INVALID_BINARY, "the binary is another driver's. The simulator needs the source");
  Program& program = new_program(call, owner);
  program.units = std::move(units);
  program.type = type;
  return handle_of(&program);
}

sim::OpenclUnit unit_of(Call& call, const Program& program) {
  sim::OpenclUnit unit{program.name, program.source, program.options, std::filesystem::current_path()};
  if (const std::optional<gpu::SourcePlace> place = gpu::find_source(program.source, call.script(), ".cl")) {
    unit.name = place->file;
    unit.first_line = place->line;
  }
  return unit;
}

void log_source(Call& call, const Program& program) {
  if (program.units.size() != 1) return;
  layer::Log& log = call.gpu.recorder.log;
  const sim::OpenclUnit& unit = program.units.front();
  log.write(logged::Built{program.id, log.text(unit.text), log.text(unit.options), log.text(unit.folder.string())});
}

void load_module(Call& call, Program& program, const std::string& ptx) {
  layer::Log& log = call.gpu.recorder.log;
  for (const sim::OpenclUnit& unit : program.units) {
    if (!Path(unit.name).is_absolute()) log.write(logged::Source{log.text(unit.name), log.text(unit.text)});
  }
  program.module = gpu::load_ptx(call, ptx);
}

/// Compiles its units, and links them if `type` is that of an executable. `failure` is the status for an error.
void build_as(Call& call, Program& program, cl_program_binary_type type, cl_int failure, BuildNotice notice,
              void* data) {
  log_source(call, program);
  program.module.reset();
  program.status = CL_BUILD_SUCCESS;
  sim::OpenclProgram built;
  try {
    built = sim::build_opencl_program(program.units, type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    program.type = type;
  } catch (const InputError& error) {
    built.log = error.what();
    program.status = CL_BUILD_ERROR;
  }
  program.log = std::move(built.log);
  program.kernels = std::move(built.kernels);
  if (!built.ptx.empty()) load_module(call, program, built.ptx);
  const std::string errors = program.status == CL_BUILD_ERROR ? program.log : "";
  if (notice != nullptr) call.run_unlocked([&] { notice(handle_of(&program), data); });
  if (!errors.empty()) refuse_with(failure, "{}", errors);
}

Program& program_to_build(Call& call, cl_program handle, cl_uint count, const cl_device_id* devices,
                          const char* options) {
  auto& program = find<Program>(call, handle);
  call.step(Action::other, program.id);
  check_devices(count, devices);
  if (program.holds > 0) refuse_with(CL_INVALID_OPERATION, "the program still has kernels");
  program.options = options == nullptr ? "" : options;
  if (!program.source.empty() || program.units.empty()) program.units = {unit_of(call, program)};
  return program;
}

void build(Call& call, cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
           BuildNotice notice, void* data) {
  build_as(call, program_to_build(call, handle, count, devices, options), CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
           CL_BUILD_PROGRAM_FAILURE, notice, data);
}

void compile(Call& call, cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
             cl_uint header_count, const cl_program* headers, const char** header_names, BuildNotice notice,
             void* data) {
  Program& program = program_to_build(call, handle, count, devices, options);
  if (header_count > 0 && (headers == nullptr || header_names == nullptr))
    refuse_with(CL_INVALID_VALUE, "its list of headers and their number disagree");
  for (cl_uint i = 0; i < header_count; ++i)
    program.units.front().headers.try_emplace(header_names[i], find<Program>(call, headers[i]).source);
  build_as(call, program, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_COMPILE_PROGRAM_FAILURE, notice, data);
}

// One that fails to link is returned too, since it has the log.
cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options, cl_uint part_count,
                const cl_program* parts, BuildNotice notice, void* data, cl_int* status) {
  cl_program linked = nullptr;
  const cl_int result = attempt("clLinkProgram", [&](Call& call) {
    auto& owner = find<Context>(call, context);
    check_devices(count, devices);
    if (part_count == 0 || parts == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no program");
    std::vector<sim::OpenclUnit> units;
    for (cl_program handle : std::span(parts, part_count)) {
      const auto& part = find<Program>(call, handle);
      if (part.type != CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT && part.type != CL_PROGRAM_BINARY_TYPE_LIBRARY)
        refuse_with(CL_INVALID_OPERATION, "{} is neither a compiled object nor a library", part.name);
      units.insert(units.end(), part.units.begin(), part.units.end());
    }
    Program& program = new_program(call, owner);
    program.units = std::move(units);
    program.options = options == nullptr ? "" : options;
    linked = handle_of(&program);
    const bool is_library = program.options.find("-create-library") != std::string::npos;
    build_as(call, program, is_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
             CL_LINK_PROGRAM_FAILURE, notice, data);
  });
  if (status != nullptr) *status = result;
  return linked;
}

/// The answer is a list of pointers to room that the program has made.
void hand_out_binary(const Program& program, Reply reply) {
  char* room = reply.value != nullptr && reply.room >= sizeof(char*) ? *static_cast<char**>(reply.value) : nullptr;
  if (room != nullptr) std::ranges::copy(binary_of(program), room);
  reply.one<char*>(room);
}

void program_info(Call& call, cl_program handle, cl_uint query, Reply reply) {
  const auto& program = find<Program>(call, handle);
  if ((query == CL_PROGRAM_NUM_KERNELS || query == CL_PROGRAM_KERNEL_NAMES) && !program.module)
    throw Refusal{CL_INVALID_PROGRAM_EXECUTABLE};
  std::vector<std::string> names;
  for (const auto& kernel : program.kernels) names.push_back(kernel.first);
  switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT: return reply.one<cl_uint>(static_cast<cl_uint>(program.count));
    case CL_PROGRAM_CONTEXT: return reply.one<cl_context>(context_of(program));
    case CL_PROGRAM_NUM_DEVICES: return reply.one<cl_uint>(1);
    case CL_PROGRAM_DEVICES: return reply.one<cl_device_id>(the_device());
    case CL_PROGRAM_SOURCE: return reply.text(program.source);
    case CL_PROGRAM_BINARY_SIZES: return reply.one<size_t>(binary_of(program).size());
    case CL_PROGRAM_BINARIES: return hand_out_binary(program, reply);
    case CL_PROGRAM_NUM_KERNELS: return reply.one<size_t>(names.size());
    case CL_PROGRAM_KERNEL_NAMES: return reply.text(join(names, ";"));
    default: refuse_query(query);
  }
}

void build_info(Call& call, cl_program handle, cl_device_id device, cl_uint query, size_t room, void* value,
                size_t* size) {
  const auto& program = find<Program>(call, handle);
  check_device(device);
  const Reply reply{room, value, size};
  switch (query) {
    case CL_PROGRAM_BUILD_STATUS: return reply.one<cl_build_status>(program.status);
    case CL_PROGRAM_BUILD_OPTIONS: return reply.text(program.options);
    case CL_PROGRAM_BUILD_LOG: return reply.text(program.log);
    case CL_PROGRAM_BINARY_TYPE: return reply.one<cl_program_binary_type>(program.type);
    default: refuse_query(query);
  }
}

}  // namespace

void add_program_calls(cl_icd_dispatch& table) {
  BUFSCOPE_CL(clCreateProgramWithSource, from_source);
  BUFSCOPE_CL(clCreateProgramWithBinary, from_binary);
  BUFSCOPE_CL(clBuildProgram, build);
  BUFSCOPE_CL(clCompileProgram, compile);
  table.clLinkProgram = link;
  BUFSCOPE_CL(clGetProgramInfo, query_of<cl_program, program_info>);
  BUFSCOPE_CL(clGetProgramBuildInfo, build_info);
  BUFSCOPE_CL(clRetainProgram, retain<Program>);
  BUFSCOPE_CL(clReleaseProgram, release<Program>);
}

}  // namespace bufscope::cl
