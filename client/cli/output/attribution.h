#pragma once

#include <string>
#include <vector>

#include "client/cli/output/enum_words.h"
#include "client/cli/output/output.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "linkrec/v1/types.pb.h"

namespace linkrec {

inline std::string ArmInWords(const std::string& experiment, const std::string& arm) {
  return fmt::format("in the arm {} of the experiment {}", Quoted(arm), Quoted(experiment));
}

// Tells which scorer and model answered. Scripts get that in columns, and a table gets a note.
struct Attribution {
  static std::vector<std::string> After(std::vector<std::string> columns, Format format) {
    if (format != Format::kTable)
      columns.insert(columns.end(), {"scorer", "model_version", "forecast", "cut"});
    return columns;
  }

  template <typename Response>
  void Take(const Response& response) {
    scorer = WordFor(response.scorer());
    version = response.model_version();
    forecast = response.forecast();
  }

  // The cells of `last` follow these columns.
  void AddRow(std::vector<Cell> cells, bool cut, RowWriter& rows, std::span<const Cell> last = {}) {
    any_cut |= cut;
    if (rows.format() != Format::kTable) {
      cells.insert(cells.end(),
                   {scorer, CellIf(version > 0, version),
                    CellIf(forecast != v1::FORECAST_UNSPECIFIED, WordFor(forecast)), cut});
    }
    cells.insert(cells.end(), last.begin(), last.end());
    rows.Add(cells);
  }

  absl::Status Finish(RowWriter& rows) const {
    LINKREC_RETURN_IF_ERROR(rows.Finish());
    if (rows.format() == Format::kTable && !scorer.empty()) Note(InWords());
    return absl::OkStatus();
  }

  std::string InWords() const {
    std::string note = "scored by " + scorer;
    if (version > 0) note += fmt::format(" (model {})", version);
    if (forecast == v1::FORECAST_NEXT_TENTH)
      note += "; probability: of forming while the graph grows by a tenth";
    if (forecast == v1::FORECAST_MISSING_TENTH)
      note += "; probability: of being among a tenth of links missing at random";
    if (any_cut) note += "; cut: some links around giant nodes were left out";
    return note;
  }

  std::string scorer;
  uint64_t version = 0;
  bool any_cut = false;
  v1::Forecast forecast = v1::FORECAST_UNSPECIFIED;
};

}  // namespace linkrec
