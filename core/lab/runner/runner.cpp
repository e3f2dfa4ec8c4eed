#include "core/lab/runner/runner.hpp"

#include <set>

#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/runner/buffer_steps.hpp"
#include "core/lab/runner/guesses.hpp"
#include "core/lab/runner/launcher.hpp"
#include "core/lab/runner/simulated_launch.hpp"
#include "core/lab/runner/transfers.hpp"
#include "core/lab/runner/trial.hpp"
#include "core/support/overloaded.hpp"

namespace bufscope {
namespace {

Action action_of(const Step& step) {
  if (std::holds_alternative<LaunchStep>(step)) return Action::launch;
  if (std::holds_alternative<CopyStep>(step)) return Action::transfer;
  if (std::holds_alternative<RetainStep>(step)) return Action::retain;
  return std::holds_alternative<ReleaseStep>(step) ? Action::release : Action::other;
}

class Runner {
 public:
  Runner(const Experiment& experiment, const Plan& plan, const Inputs& inputs, ProgramCache& programs, Journal& journal,
         const RunOptions& options)
      : experiment_(experiment),
        plan_(plan),
        inputs_(inputs),
        journal_(journal),
        simulated_(programs.device().info().is_simulator()),
        files_(experiment, inputs, programs),
        ledger_(programs.device(), journal,
                [this](const LiveBuffer& buffer) { check_unwatched(buffer, store_, journal_); }),
        launcher_(files_, programs, ledger_, store_, journal, plan, inputs, options) {}

  void begin(const Step& step) {
    const auto name = std::visit(
        Overloaded{[](const LaunchStep&) { return std::string(); }, [](const ViewStep& view) { return view.of; },
                   [](const auto& other) { return other.name; }},
        step);
    journal_.begin_step(verb_of(step), action_of(step), ledger_.id_of(name));
    if (const auto* launch = std::get_if<LaunchStep>(&step)) allow(launch->allow);
    if (const auto* copy = std::get_if<CopyStep>(&step)) allow(copy->allow);
  }

  void operator()(const AllocateStep& step) {
    journal_.report("filling " + step.name);
    const LiveBuffer buffer = ledger_.allocate(plan_.buffers.at(step.name));
    LiveAllocation& allocation = *buffer.allocation;
    if (step.fill.kind == Fill::Kind::none)
      allocation.uninitialised = ByteMask::elements_of(allocation.footprint, buffer.layout);
    // The simulator sees every access, so any poison will do, and one that repeats takes no room in the recording.
    const Poison poison = allocation.poison(Poison::Side::high);
    const auto upload = simulated_ ? upload_repeated_poison : upload_poison;
    upload(*buffer.memory, allocation.footprint, allocation.poisoned_bytes(), poison);
    if (allocation.keeps_padding) upload_whole_file(*buffer.memory, allocation.footprint, step, inputs_);
    allocation.upload_ms = in_field("fill", [&] { return upload_fill(*buffer.memory, buffer.layout, step, inputs_); });
    if (!simulated_) buffer.keep_copy(store_);
    buffer.update_defined_bytes();
    buffer.record_snapshot({}, store_, journal_);
  }

  void operator()(const ViewStep& step) { ledger_.make_view(plan_.buffers.at(step.name), step.of); }
  void operator()(const LaunchStep& step) {
    if (step.source.empty()) return launcher_.launch(step, plan_.launches.at(journal_.step()));
    for (const Guess& guess : guesses_about(experiment_, plan_, journal_.step())) journal_.add(guess);
    launcher_.launch(step, plan_.own_launches.at(journal_.step()));
  }
  void operator()(const CopyStep& step) { run_copy(step, plan_.copies.at(journal_.step()), ledger_, store_, journal_); }
  void operator()(const CompareStep& step) { run_comparison(step, inputs_, ledger_, store_, journal_); }
  void operator()(const RetainStep& step) { ledger_.retain(step.name); }
  void operator()(const ReleaseStep& step) { ledger_.release(step.name); }

  /// The end of the experiment counts as one step more.
  void finish() {
    journal_.begin_step("end", Action::end);
    launcher_.finish();
    ledger_.finish();
    journal_.flush();
  }

 private:
  void allow(const std::vector<FindingKind>& kinds) {
    for (const FindingKind kind : kinds) journal_.add(Allowance{.kind = kind});
  }

  const Experiment& experiment_;
  const Plan& plan_;
  const Inputs& inputs_;
  Journal& journal_;
  bool simulated_;
  CopyStore store_;
  KernelFiles files_;
  Ledger ledger_;
  Launcher launcher_;
};

void embed_experiment(const Experiment& experiment, const Inputs& inputs, Journal& journal) {
  const std::string text = experiment_text(experiment);
  journal.add(EmbeddedFile{.role = EmbeddedFile::Role::experiment,
                           .name = "experiment.json",
                           .contents = journal.contents().add(std::as_bytes(std::span(text)))});
  std::set<std::string> embedded;
  const auto embed = [&](EmbeddedFile::Role role, const std::string& name, const Path& path, bool keeps_place) {
    if (!embedded.insert(role == EmbeddedFile::Role::header ? path.string() : name).second) return;
    const File file = File::open(path);
    const ContentsId contents =
        journal.contents().add(file.size(), [&](Int64 offset, ByteSpan into) { file.read_at(offset, into); });
    const Path place = keeps_place
                           ? path.lexically_relative(std::filesystem::absolute(inputs.folder / ".").lexically_normal())
                           : Path();
    journal.add(EmbeddedFile{.role = role, .name = name, .contents = contents, .place = place});
  };
  for (const Step& step : experiment.steps) {
    const auto* launch = std::get_if<LaunchStep>(&step);
    if (launch != nullptr && !launch->source.empty()) {
      const std::vector<Path> files = source_files(*launch, inputs);
      embed(EmbeddedFile::Role::input, launch->source, files.front(), true);
      for (const Path& header : std::span(files).subspan(1))
        embed(EmbeddedFile::Role::header, header.filename(), header, true);
    }
    for (const std::string* name : files_named_by(step))
      embed(EmbeddedFile::Role::input, *name, inputs.resolve(*name), false);
  }
}

}  // namespace

void run_experiment(const Experiment& experiment, const Inputs& inputs, ProgramCache& programs, RecordingSink& sink,
                    const ProgressListener& listener, const RunOptions& options) {
  if (!options.same_sources) programs.forget_own();
  Device& device = programs.device();
  const Plan plan = make_plan(experiment, inputs, device.info(),
                              [&](Int64 row_bytes, Int64 rows) { return device.native_pitch(row_bytes, rows); });
  plan.check();

  Journal journal(sink, listener, options.keeps_snapshots);
  journal.add(RunInfo{device.info()});
  embed_experiment(experiment, inputs, journal);
  Runner runner(experiment, plan, inputs, programs, journal, options);
  for (const Step& step : experiment.steps) {
    runner.begin(step);
    try {
      in_step(journal.step(), title_of(step), [&] { std::visit(runner, step); });
    } catch (const RunEnded&) {
      return;
    }
  }

  runner.finish();
}

}  // namespace bufscope
