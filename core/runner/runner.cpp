#include "core/runner/runner.hpp"

#include <set>

#include "core/experiment/experiment_file.hpp"
#include "core/runner/buffer_steps.hpp"
#include "core/runner/launcher.hpp"
#include "core/runner/simulated_launch.hpp"
#include "core/runner/transfers.hpp"
#include "core/runner/trial.hpp"

namespace bufscope {
namespace {

class Runner {
 public:
  Runner(const Plan& plan, const Inputs& inputs, ProgramCache& programs, Journal& journal, const RunOptions& options)
      : plan_(plan),
        inputs_(inputs),
        journal_(journal),
        simulated_(programs.device().info().is_simulator()),
        ledger_(programs.device(), journal,
                [this](const Usable& buffer) { check_unwatched(buffer, store_, journal_); }),
        launcher_(programs, ledger_, store_, journal, inputs, options) {}

  void operator()(const AllocateStep& step) {
    journal_.report("filling " + step.name);
    const Usable buffer = ledger_.allocate(plan_.buffers.at(step.name));
    LiveAllocation& allocation = *buffer.allocation;
    if (step.fill.kind == Fill::Kind::none)
      allocation.uninitialised = ByteMask::elements_of(allocation.footprint, buffer.layout);
    // The simulator sees every access, so any poison will do, and one that repeats takes no room in the recording.
    const Poison poison = allocation.poison(Poison::Side::high);
    (simulated_ ? upload_repeated_poison : upload_poison)(*buffer.memory, allocation.footprint,
                                                          allocation.poisoned_bytes(), poison);
    if (allocation.keeps_padding) upload_whole_file(*buffer.memory, allocation.footprint, step, inputs_);
    allocation.upload_ms = in_field("fill", [&] { return upload_fill(*buffer.memory, buffer.layout, step, inputs_); });
    if (!simulated_) buffer.keep_copy(store_);
    buffer.record_snapshot(store_, journal_);
  }

  void operator()(const ViewStep& step) { ledger_.make_view(plan_.buffers.at(step.name), step.of); }
  void operator()(const LaunchStep& step) {
    if (step.source.empty()) return launcher_.launch(step, plan_.launches.at(journal_.step()));
    launcher_.launch(step, plan_.own_launches.at(journal_.step()));
  }
  void operator()(const CopyStep& step) { run_copy(step, plan_.copies.at(journal_.step()), ledger_, store_, journal_); }
  void operator()(const CompareStep& step) { run_comparison(step, inputs_, ledger_, store_, journal_); }
  void operator()(const RetainStep& step) { ledger_.retain(step.name); }
  void operator()(const ReleaseStep& step) { ledger_.release(step.name); }

  void finish() {
    launcher_.finish();
    ledger_.finish();
    journal_.flush();
  }

 private:
  const Plan& plan_;
  const Inputs& inputs_;
  Journal& journal_;
  bool simulated_;
  CopyStore store_;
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
    } else if (const std::string* name = file_read_by(step)) {
      embed(EmbeddedFile::Role::input, *name, inputs.resolve(*name), false);
    }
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

  Journal journal(sink, listener);
  journal.add(RunStarted{.device = device.info()});
  embed_experiment(experiment, inputs, journal);
  Runner runner(plan, inputs, programs, journal, options);
  for (const Step& step : experiment.steps) {
    journal.begin_step(journal.step() + 1);
    try {
      in_step(journal.step(), title_of(step), [&] { std::visit(runner, step); });
    } catch (const RunEnded&) {
      return;
    }
  }
  // The end of the experiment counts as one step more.
  journal.begin_step(journal.step() + 1);
  runner.finish();
}

}  // namespace bufscope
