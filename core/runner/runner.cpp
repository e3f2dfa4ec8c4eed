#include "core/runner/runner.hpp"

#include <set>

#include "core/experiment/experiment_file.hpp"
#include "core/runner/launcher.hpp"
#include "core/runner/transfers.hpp"

namespace bufscope {
namespace {

class Runner {
 public:
  Runner(const Plan& plan, const Inputs& inputs, ProgramCache& programs, Journal& journal)
      : plan_(plan),
        inputs_(inputs),
        journal_(journal),
        ledger_(programs.device(), journal),
        launcher_(programs, ledger_, store_, journal, inputs) {}

  void operator()(const AllocateStep& step) {
    journal_.report("filling " + step.name);
    const Usable buffer = ledger_.allocate(plan_.buffers.at(step.name));
    LiveAllocation& allocation = *buffer.allocation;
    if (step.fill.kind == Fill::Kind::none)
      allocation.uninitialised = ByteMask::elements_of(allocation.footprint, buffer.layout);
    upload_poison(*buffer.memory, allocation.footprint, allocation.poisoned_bytes(),
                  allocation.poison(Poison::Side::high));
    allocation.upload_ms = in_field("fill", [&] { return upload_fill(*buffer.memory, buffer.layout, step, inputs_); });
    allocation.contents = store_.download(*buffer.memory, allocation.footprint, {});
    record_snapshot(allocation, store_, journal_);
  }
  void operator()(const ViewStep& step) { ledger_.make_view(plan_.buffers.at(step.name), step.of); }
  void operator()(const LaunchStep& step) {
    if (step.source.empty()) return launcher_.launch(step, plan_.launches.at(journal_.step()));
    launcher_.launch(step, plan_.own_launches.at(journal_.step()));
  }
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
  for (const Step& step : experiment.steps) {
    const std::string* name = file_read_by(step);
    if (name == nullptr || !embedded.insert(*name).second) continue;
    const File file = File::open(inputs.resolve(*name));
    const ContentsId contents =
        journal.contents().add(file.size(), [&](Int64 offset, ByteSpan into) { file.read_at(offset, into); });
    journal.add(EmbeddedFile{.role = EmbeddedFile::Role::input, .name = *name, .contents = contents});
  }
}

}  // namespace

void run_experiment(const Experiment& experiment, const Inputs& inputs, ProgramCache& programs, RecordingSink& sink,
                    const ProgressListener& listener) {
  Device& device = programs.device();
  const Plan plan = make_plan(experiment, inputs, device.info(),
                              [&](Int64 row_bytes, Int64 rows) { return device.native_pitch(row_bytes, rows); });
  plan.check();

  Journal journal(sink, listener);
  journal.add(RunStarted{.device = device.info()});
  embed_experiment(experiment, inputs, journal);
  Runner runner(plan, inputs, programs, journal);
  for (const Step& step : experiment.steps) {
    journal.begin_step(journal.step() + 1);
    in_step(journal.step(), title_of(step), [&] { std::visit(runner, step); });
  }
  // The end of the experiment counts as one step more.
  journal.begin_step(journal.step() + 1);
  runner.finish();
}

}  // namespace bufscope
