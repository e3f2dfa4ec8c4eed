// Several pitches, grading, and a teacher's lessons.
#include "tests/check/checking.hpp"

namespace bufscope::test {
namespace {

const Path examples = source_folder / "resources/examples";

class Teaching : public Check {
 protected:
  /// What Python makes of a file that it has read as `text`.
  static std::string read_by_python(const Path& file, const std::string& expression) {
    return run_command({BUFSCOPE_PYTHON, "-c",
                        "import csv, io, json, sys, xml.etree.ElementTree as xml; text = open(sys.argv[1], "
                        "encoding='utf-8').read(); print(" +
                            expression + ")",
                        file})
        .out;
  }
};

TEST_F(Teaching, AProgramThatNeedsATightPitchFailsAtTheOthers) {
  const Checked result = run_check({"--pitch", "native, PAD:64,align:4096", examples / "program-pitch-assumed.cu", "-o",
                                    scratch / "run.bufscope", "--junit", scratch / "j.xml"});
  EXPECT_EQ(result.status, 1);
  std::vector<std::string> runs;
  for (const Report& run : result.report["pitches"])
    runs.push_back(fmt::format("{} {} {}", run["pitch"].dump(), run["errors"] > 0,
                               !run["output_difference"].get<std::string>().empty()));
  EXPECT_THAT(runs, testing::ElementsAre("2048 false false", "2112 true true", "4096 true true"));
  EXPECT_EQ(result.report["pitches"][0]["sectors"], 512 * 2048 / 32);
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "report", scratch / "run.bufscope"}).out, says("padding-write", "2112"));
  EXPECT_EQ(read_by_python(scratch / "j.xml",
                           "[len(case.findall('failure')) for case in xml.fromstring(text).iter('testcase')]"),
            "[0, 1, 1]\n");
}

TEST_F(Teaching, ARightProgramPassesAtEveryPitchThatHoldsItsRows) {
  const std::string source = R"(
    __global__ void fill(char* rows, size_t pitch) { rows[blockIdx.x * pitch + threadIdx.x] = 1; }
    int main() { char* rows; size_t pitch; cudaMallocPitch(&rows, &pitch, 100, 8); fill<<<8, 100>>>(rows, pitch); cudaFree(rows); })";
  const Checked result = check(source, {"--pitch", "tight,pad:28,1024"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.report["summary"], says("every pitch", "same output"));
  EXPECT_THAT(check(source, {"--pitch", "64"}).err, says("64 B", "100 B"));
  EXPECT_EQ(check(source, {"--pitch", "wide"}).status, 2);
}

TEST_F(Teaching, LimitsAndAStudentsFileDecideTheStatus) {
  const auto run = [&](const char* file, std::vector<std::string> options) {
    options.insert(options.begin(), {BUFSCOPE_CLI, "run", examples / "homework/task.json", "--device", "sim",
                                     "--source", examples / "homework/handed-in" / file});
    return run_command(options);
  };
  EXPECT_EQ(run("coalesced.cl", {"--max-sectors", "1", "--max-wavefronts", "1"}).status, 0);
  EXPECT_EQ(run("by-columns.cl", {}).status, 0);
  EXPECT_EQ(run("by-columns.cl", {"--fail-on", "uncoalesced"}).status, 1);
  EXPECT_EQ(run("by-columns.cl", {"--max-sectors", "4.5"}).status, 0);
  const Finished wasteful = run("by-columns.cl", {"--max-sectors", "4.4", "--sarif", scratch / "s.sarif"});
  EXPECT_EQ(wasteful.status, 1);
  EXPECT_THAT(wasteful.err, says("by-columns.cl:2", "4.50 times"));
  EXPECT_EQ(read_by_python(scratch / "s.sarif",
                           "[(r['ruleId'], r['level'], r['locations'][0]['physicalLocation']['region']['startLine']) "
                           "for r in json.loads(text)['runs'][0]['results']]"),
            "[('max-sectors', 'error', 2), ('uncoalesced', 'warning', 2)]\n");
  EXPECT_EQ(run("coalesced.cl", {"--junit", examples / "homework/handed-in/coalesced.cl"}).status, 2);
}

TEST_F(Teaching, AClassGivesOneTableInWhichNamesStayText) {
  const auto work = [](const char* file) { return contents_of(examples / "homework/handed-in" / file); };
  scratch.write("class/=1+1, \"Zoë\".cl", work("coalesced.cl"));
  scratch.write("class/007/turn.cl", work("no-barrier.cl"));
  scratch.write("class/<late>.CL", "kernel void turn(");
  scratch.write("class/endless.cl",
                "kernel void turn(global const float* a, volatile global float* b, int n) { while (n) *b = 1; }");
  scratch.write("class/notes.txt", "");
  const Finished result =
      run_command({BUFSCOPE_CLI, "grade", scratch / "class", "--experiment", examples / "homework/task.json",
                   "--timeout", "1", "--csv", scratch / "marks.csv", "--junit", scratch / "j.xml"});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_EQ(
      read_by_python(scratch / "marks.csv",
                     "*[r['name'] + ': ' + r['result'] + ' ' + r['reasons'].split(' ')[0] for r in "
                     "csv.DictReader(io.StringIO(text))], sep='|'"),
      "'007: fail race|<late>: not run not-run|'=1+1, \"Zoë\": pass |endless: fail timeout|notes: not run not-run\n");
  EXPECT_THAT(read_by_python(scratch / "j.xml", "[case.get('name') for case in xml.fromstring(text).iter('testcase')]"),
              says("<late>", "Zoë"));
}

TEST_F(Teaching, ProgramsAndHandedInAnswersAreGradedToo) {
  scratch.write("class/a.cu", contents_of(examples / "program-pitch-assumed.cu"));
  scratch.write("class/b.cu", "int main() { cudaFree(0); for (volatile int i = 0;; i = 0) {} }");
  std::filesystem::copy(source_folder / "tests/data/answers-1.json", scratch / "class/c.json");
  const Report rows = Report::parse(
      run_command({BUFSCOPE_CLI, "grade", scratch / "class", "--json", "--timeout", "2"}).out)["submissions"];
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ((Report{rows[0]["result"], rows[1]["reasons"], rows[2]["result"], rows[2]["student"]}),
            (Report{"pass", "not-run", "1 of 3", "A student"}));
}

TEST_F(Teaching, AnyFileNameBuildsAndIsTheProgramsOwn) {
  const Path source = scratch.write("Müller, $Jo.cu", R"(#include <cstdio>
    __device__ float table[2][8];
    __global__ void k(int* a) { a[threadIdx.x] = table[1][threadIdx.x % 8] = 1; }
    int main(int, char** words) { int* a; cudaMalloc(&a, 16); k<<<1, 5>>>(a); cudaFree(a); puts(words[0]); })");
  const Finished result = run_command({BUFSCOPE_CLI, "check", source, "-o", scratch / "run.bufscope"});
  EXPECT_THAT(result.out, says("/Müller, $Jo\n", "Müller, $Jo.cu:3: error: a: 4 B written outside"));
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "report", scratch / "run.bufscope", "--html"}).out, says("8 × 2 f32"));
}

TEST_F(Teaching, APitchThatIsTooSmallLeavesTheOthersToBeChecked) {
  const Checked result = run_check({"--pitch", "native,100,pad:64", examples / "program-pitch-assumed.cu"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.report["summary"].get<std::string>(), says("fails at pad:64.", "could not be checked at 100"));
}

TEST_F(Teaching, OnlyTheStudentsLaunchIsHeldToTheLimitsAndEveryFileGetsARow) {
  scratch.write("k.cl", "");
  const Path task = scratch.write(
      "task.json", R"({"steps": [{"allocate": "a", "width": 64, "height": 64, "type": "f32", "fill": "ramp"},
      {"allocate": "b", "like": "a"}, {"launch": "transpose", "variant": "simple", "args": ["a", "b"]},
      {"launch": "k", "source": "k.cl", "args": ["b"], "block": [32], "grid": [1]}]})");
  const Path good = scratch.write("class/mar-1.cl", "kernel void k(global float* b) { b[get_global_id(0)] = 1; }");
  const Path poor = scratch.write("class/poor.cl", "kernel void k(global float* b) { b[get_global_id(0) * 2] = 1; }");
  scratch.write("class/poor.txt", "");
  run_command({"-C", scratch.path(), BUFSCOPE_CLI, "grade", "class", "--experiment", task, "--fail-on", "uncoalesced",
               "--csv", "m.csv", "--sarif", "m.sarif"});
  EXPECT_THAT(contents_of(scratch / "m.csv"),
              says(R"("'mar-1","pass","",0,1,4,4)", R"("poor.cl","fail")", R"("poor.txt","not run")"));
  EXPECT_THAT(contents_of(scratch / "m.sarif"), says(R"("uri": "class/poor.cl")"));
  for (const Path& file : {good, poor})
    EXPECT_EQ(run_command({BUFSCOPE_CLI, "run", task, "--source", file, "--fail-on", "uncoalesced"}).status,
              file == poor ? 1 : 0);
}

class BundledLesson : public Teaching, public testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(BundledLesson, FailsAtFirstAndPassesWithItsSolution) {
  const Finished result = run_command({BUFSCOPE_CLI, "lesson", source_folder / "resources/lessons" / GetParam().first});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.out, says(GetParam().second));
}

INSTANTIATE_TEST_SUITE_P(Programs, BundledLesson,
                         testing::Values(std::pair("8-last-tile.md", "out-of-bounds-write at first"),
                                         std::pair("9-pitched-copies.md", "uninitialized-read at first"),
                                         std::pair("10-coalesced-transpose.md", "max-sectors at first"),
                                         std::pair("11-tiled-product.md", "race at first"),
                                         std::pair("12-streams.md", "stream-race at first")),
                         [](const auto& lesson) { return std::to_string(std::stoi(lesson.param.first)); });

TEST_F(Teaching, ATeachersSlipsAreNamedPageByPage) {
  scratch.write("e.json", R"({"steps": [{"allocate": "a", "width": 4, "height": 2, "type": "i32", "pitch": 16}]})");
  scratch.write("p.cu", "int main() { return cudaFree(0); }");
  const auto page = [](const std::string& text, const std::string& keys) {
    return fmt::format("## P\n{}\n```exercise\nask: ?\n{}\n```\n", text, keys);
  };
  const std::string right = "experiment: e.json\nset: 1 pitch\nto: 64\nanswer: offset a 1 1";
  const Finished result =
      run_command({BUFSCOPE_CLI, "lesson",
                   scratch.write("l.md", "# T\n" + page("", right) + page("[x](buffer:b)", right) +
                                             page("", "experiment: e.json\nset: 1 pitch\nto: 64\nanswer: pitch c") +
                                             page("", "program: p.cu\nfrom: 0\nto: nullptr"))});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(split(result.out, "\n"),
              testing::ElementsAre("1. P: 68", says("buffer:b"), says("no buffer c"), says("nothing to mend")));
}

}  // namespace
}  // namespace bufscope::test
