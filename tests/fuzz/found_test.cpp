// What the fuzzers have found, cut down to the edit that matters.

#include <gmock/gmock.h>

#include "fuzz/targets.hpp"
#include "report/json.hpp"
#include "support/recorded.hpp"

namespace linerate::test {
namespace {

using measure::Json;

Json saved_with(const std::string& pointer, const Json& value) {
  Json saved = report::to_json(recorded());
  saved[Json::json_pointer(pointer)] = value;
  return saved;
}

TEST(Fuzzed, ACountThatIsOutOfRangeIsRefusedAndNotWrappedRound) {
  for (const char* pointer : {"/results/0/samples", "/devices/0/link/width"}) {
    for (const Json& value : {Json(-1), Json(-1e308), Json(1e308), Json(0.5)}) {
      EXPECT_THAT([&] { report::results_from_json(saved_with(pointer, value)); },
                  testing::ThrowsMessage<InvalidArgument>(testing::HasSubstr(value.dump())));
    }
    EXPECT_EQ(report::to_json(report::results_from_json(saved_with(pointer, 8.0)))
                  .at(Json::json_pointer(pointer)),
              8);
  }
  EXPECT_THROW(report::results_from_json(saved_with("/devices/0/link/width", 4 * GiB + 16)),
               InvalidArgument);
}

TEST(Fuzzed, ARowThatIsThereTwiceIsStillShown) {
  measure::Results results = recorded();
  results.rows.assign(2, measure::Row(link_row(results, "h2d")));
  EXPECT_NO_THROW(fuzz::results(render("json", results)));
}

TEST(Fuzzed, EmptyTextInAListCanBeReadAgain) {
  EXPECT_NO_THROW(fuzz::results(saved_with("/bus", {{"confined_by", {""}}}).dump()));
}

TEST(Fuzzed, AnAbsurdNumberOfCpusGivesNoAdvice) {
  const auto results = report::results_from_json(saved_with("/host/usable_cpus", -1e308));
  EXPECT_THAT(render("table", results), testing::Not(testing::HasSubstr("The run had only")));
}

}  // namespace
}  // namespace linerate::test
