#include "core/programs/logged_facts.hpp"

#include "core/recording/row_json.hpp"
#include "core/support/overloaded.hpp"

namespace bufscope {
namespace {

Row parse_fact(ByteView json) {
  try {
    return row_from_json(Json::parse(std::string_view(reinterpret_cast<const char*>(json.data()), json.size())));
  } catch (const std::exception&) {
    throw std::out_of_range("fact");
  }
}

}  // namespace

void LoggedFacts::add(ByteView json, const std::vector<StepNumber>& steps, const std::vector<ObjectId>& objects) {
  const auto renumber_one = Overloaded{
      [&](StepNumber& step) { step = steps.at(step); },
      [&](ObjectId& id) { id = objects.at(static_cast<std::size_t>(id)); },
      [&](ChunkId& id) { id = chunks_.at(static_cast<std::size_t>(id)); },
      [&](ContentsId& id) { id = contents_.at(static_cast<std::size_t>(id)); },
  };
  const auto renumber = [&](auto&... numbers) { (renumber_one(numbers), ...); };

  Row row = parse_fact(json);
  if (auto* contents = std::get_if<Contents>(&row)) {
    for (ChunkId& id : contents->chunks) renumber(id);
    contents_.push_back(writer_.add_whole(std::move(*contents)));
    return;
  }
  std::visit(Overloaded{
                 [&](Snapshot& one) { renumber(one.step, one.allocation, one.contents, one.uninitialised); },
                 [&](Incident& one) { renumber(one.step, one.allocation); },
                 [&](Trespass& one) { renumber(one.step, one.allocation, one.pending); },
                 [&](Trace& one) {
                   renumber(one.step, one.ptx, one.parameters);
                   for (TracedBuffer& buffer : one.buffers) renumber(buffer.allocation, buffer.reach, buffer.heap);
                 },
                 [&](Effects& one) {
                   renumber(one.step, one.allocation, one.written.bits, one.read.bits, one.undefined.bits,
                            one.dropped.bits, one.raced.bits, one.raced_harmlessly.bits, one.misaligned.bits);
                   for (ObjectId& id : one.given) renumber(id);
                 },
                 [](const auto& /*other*/) { throw std::out_of_range("fact"); },
             },
             row);
  recording_.add(std::move(row));
}

}  // namespace bufscope
