#include "core/lessons/lesson.hpp"

#include "core/lessons/measures.hpp"
#include "core/report/report_page.hpp"
#include "core/trace/ptx_listing.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

std::string lesson_with(const std::string& fields) {
  return "# T\n\n## One\ntext\n```exercise\n" + fields + "\n```\nwhy\n";
}

const std::string usual_fields = "experiment: e.json\nask: What: this?\nset: 1 pitch\nto: 64\nanswer: pitch a";

TEST(Lesson, ReadsAFileAsPeopleSaveIt) {
  const Lesson lesson = parse_lesson(
      "\xEF\xBB\xBF# T\r\nintro\r\n## One\r\n```c\r\n## no page\r\n```\r\n``` Exercise\r\n# a comment\r\n Experiment : "
      "é 1.json\r\nASK: What: this?\r\n"
      "set: 2  Args.3\r\nto: 64\r\nanswer: Pitch a\r\n```\r\nwhy\r\n## Two\r\nend");
  EXPECT_EQ(lesson.title, "T");
  ASSERT_EQ(lesson.pages.size(), 2U);
  EXPECT_EQ(lesson.pages[0].text, "intro\n```c\n## no page\n```\n");
  EXPECT_EQ(lesson.pages[0].explanation, "why\n");
  const Exercise& exercise = lesson.pages[0].exercise.value();
  EXPECT_EQ(exercise.experiment, "é 1.json");
  EXPECT_EQ(exercise.question, "What: this?");
  EXPECT_EQ(exercise.instruction(), "In step 2, set argument 3 to “64”.");
  EXPECT_FALSE(lesson.pages[1].exercise);
}

TEST(Lesson, NamesItsFaultAndLine) {
  const auto refusal = [](const std::string& text) { return error_of([&] { return parse_lesson(text); }); };
  EXPECT_THAT(refusal("text"), says("no title"));
  EXPECT_THAT(refusal(lesson_with("colour: red")), says("line 6", "colour"));
  EXPECT_THAT(refusal(lesson_with("ask: x")), says("no experiment"));
  EXPECT_THAT(refusal(lesson_with(usual_fields + "\nedit: k.cl")), says("either set, or edit"));
  EXPECT_THAT(refusal(lesson_with(usual_fields + " b")), says("pitch a b", "pitch BUFFER"));
  EXPECT_THAT(refusal(lesson_with(usual_fields) + "```exercise\n"), says("one exercise"));
  EXPECT_THAT(refusal("# T\n```exercise\n"), says("closing"));
}

TEST(Lesson, TakesPredictionsAsPeopleTypeThem) {
  for (const char* typed : {"4.5", " 4,5 ", "4.5 B", "4.50b"})
    EXPECT_TRUE(prediction_holds(typed_prediction(typed, "B"), "4.5")) << typed;
  EXPECT_TRUE(prediction_holds(typed_prediction("0x1B", "B"), "27"));
  EXPECT_TRUE(prediction_holds("4.9", "4.875"));
  EXPECT_FALSE(prediction_holds("4.01", "4"));
  for (const char* typed : {"1,024", "", "nan", "many"})
    EXPECT_THAT(error_of([&] { return typed_prediction(typed, "B"); }), says("not a plain number"));
}

TEST(Lesson, MeasuresSayWhatARunLacks) {
  const SharedRecording recording = run_steps(
      opencl(),
      R"({"allocate": "a", "width": 5, "height": 3, "type": "i16", "fill": "ramp"}, {"launch": "axpy", "args": ["a", "a", 1]})");
  EXPECT_EQ(take_measure("value a 4 2", *recording), "28");
  for (const auto& [measure, cause] : {std::pair("value a 5 2", "5"),
                                       {"pitch b", "no buffer b"},
                                       {"active 1", "no launch"},
                                       {"sectors 2 load", "sim"}})
    EXPECT_THAT(error_of([&, measure = measure] { return take_measure(measure, *recording); }), says(cause));
}

TEST(PtxListing, HasOneKernelWithItsSourceLines) {
  EXPECT_EQ(ptx_listing(".entry k2()\n{\nexit;\n}\n.entry k(\n.param .u32 n\n)\n{\n.reg .b32 %r;\n.loc 1 7 "
                        "2\n$L__tmp0:\n{ mov.b32\t{%a, %b}, %r; }\n.loc 1 7 9\nL:\nret;\n}\n"
                        ".entry k3()\n.file 1 \"/some where/k.cu\", 0, 0\n",
                        "k"),
            ".entry k(\n  .param .u32 n\n)\n{\n  // k.cu:7\n  { mov.b32 {%a, %b}, %r; }\nL:\n  ret;\n}\n");
}

TEST(ReportPage, HasFindingsPicturesAndPlotsAndKeepsTextAsText) {
  const Scratch scratch;
  scratch.write("<b>.cl", "// </pre><script>alert(1)</script>\nkernel void k(global char* a) { a[41] = 1; }");
  const SharedRecording recording =
      run_steps(opencl(), R"({"allocate": "a", "width": 10, "height": 3, "type": "f32", "pitch": 64, "fill": 0},
    {"launch": "fill", "args": ["a", 1], "predicate": "x<y"}, {"launch": "k", "source": "<b>.cl", "args": ["a"], "block": [1], "grid": [1]})",
                scratch.path());
  const std::string page = report_page(recording, "<img src=x>", nullptr);
  EXPECT_THAT(page, says("padding-write", "a after step 3", "data:image/png;base64,iVBORw0KGgo", "<circle", "x&#60;y",
                         "&#60;script&#62;", "&#60;b&#62;.cl"));
  for (const char* markup : {"<script", "<b>", "<img src", "x<y", "http:", "https:"})
    EXPECT_EQ(page.find(markup), std::string::npos) << markup;
}

}  // namespace

}  // namespace bufscope::test
