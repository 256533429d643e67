#include "client/sync/translator.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <thread>

#include "client/sync/queries.h"
#include "core/base/error.h"
#include "fmt/format.h"
#include "nlohmann/json.hpp"

namespace linkrec::sync {
namespace {

using Part = Mapping::Part;

constexpr size_t kRowsPerQuery = 2000;
constexpr std::chrono::seconds kVisibilityPatience(30);

// Asks what the rows with one key now say.
struct Question {
  enum class Method { kAnswered, kByRow, kByLookup };
  // What is to become of the answer.
  enum class Use {
    kWrite,
    kWriteIfPresent,  // The row is new, so its key has had no fact.
    kWriteIfAbsent,   // An account that is there needs no change.
    kOldAccount,      // The next question is about the same account after the update.
  };

  const BoundMapping* mapping;
  const Row* row;
  const Transaction* transaction;
  Method method;
  Use use = Use::kWrite;
  std::optional<std::string> value;
};

using Method = Question::Method;
using Use = Question::Use;

bool AreSame(const std::vector<size_t>& places, const Row& before, const Row& after) {
  return std::ranges::all_of(places, [&](size_t place) { return before[place] == after[place]; });
}

bool AreKnown(const std::vector<size_t>& places, const Row& row) {
  return std::ranges::none_of(
      places, [&](size_t place) { return row[place].state == Cell::State::kUnknown; });
}

void Ask(const BoundMapping& mapping, const RowChange& change, const Transaction& transaction,
         std::vector<Question>& questions) {
  const auto ask = [&](const Row& row, Use use, bool is_gone = false) {
    Question question{&mapping, &row, &transaction, Method::kAnswered, use};
    if (!mapping.is_unique || mapping.undirected ||
        (!is_gone && !AreKnown(mapping.other_columns, row))) {
      question.method = Method::kByLookup;
    } else if (!is_gone && !(mapping.value.empty() && mapping.condition.empty())) {
      question.method = Method::kByRow;
    } else if (!is_gone) {
      question.value = "";
    }
    questions.push_back(std::move(question));
  };
  const auto& [table, before, after] = change;
  const bool is_account = mapping.part == Part::kAccounts;
  if (before.empty() || after.empty() || !AreSame(mapping.key_columns, before, after)) {
    if (!before.empty()) ask(before, Use::kWrite, /*is_gone=*/true);
    if (!after.empty()) ask(after, is_account ? Use::kWrite : Use::kWriteIfPresent);
    return;
  }
  // A value that is unknown on both sides is a large one that has not changed.
  const bool is_same = AreSame(mapping.other_columns, before, after);
  if (is_account && !is_same) ask(before, Use::kOldAccount);
  // A deleted account is deleted again, since the same update may have written its attributes.
  if (is_account || !is_same) ask(after, is_account ? Use::kWriteIfAbsent : Use::kWrite);
}

// The stream can bring a transaction a moment before queries see it.
absl::Status AwaitVisibility(Postgres& database, std::span<const Transaction> transactions) {
  std::vector<uint32_t> ids(transactions.size());
  std::ranges::transform(transactions, ids.begin(), &Transaction::id);
  const auto end = std::chrono::steady_clock::now() + kVisibilityPatience;
  do {
    // The stream has only the lower half of an id, so it is compared modulo 2^32.
    LINKREC_ASSIGN_OR_RETURN(const Rows rows,
                             database.Query(R"(
        SELECT bool_and(txid_visible_in_snapshot(
                 next + ((id - next + 2147483648) & 4294967295) - 2147483648, snapshot))
        FROM txid_current_snapshot() AS snapshot, txid_snapshot_xmax(snapshot) AS next,
             unnest($1::bigint[]) AS id)",
                                            {fmt::format("{{{}}}", fmt::join(ids, ","))}));
    if (rows.IsTrue(0, 0)) return absl::OkStatus();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  } while (std::chrono::steady_clock::now() < end);
  return absl::UnavailableError("a commit is still waiting, perhaps for a synchronous standby");
}

// All questions have the same mapping and method.
absl::Status Answer(Postgres& database, const Schema& schema,
                    std::span<Question* const> questions) {
  const BoundMapping& mapping = *questions[0]->mapping;
  const bool looks_up = questions[0]->method == Method::kByLookup;
  std::vector<size_t> places = mapping.key_columns;
  if (!looks_up)
    places.insert(places.end(), mapping.other_columns.begin(), mapping.other_columns.end());
  auto given = nlohmann::json::array();
  for (const Question* question : questions) {
    nlohmann::json& cells = given.emplace_back(nlohmann::json::array());
    for (const size_t place : places) {
      const Cell& cell = (*question->row)[place];
      cells.push_back(cell.state == Cell::State::kText ? nlohmann::json(cell.text) : nullptr);
    }
  }
  const Table& table = schema.TableOf(mapping);
  LINKREC_ASSIGN_OR_RETURN(
      const Rows rows,
      database.Query(looks_up ? QueryOfKeys(table, mapping) : QueryOfGivenRows(table, mapping),
                     {given.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)}));
  for (int row = 0; row < rows.size(); ++row)
    questions[rows.Number(row, 0) - 1]->value = rows.Text(row, 1);
  return absl::OkStatus();
}

// Asks about each account that the new rows name. Rows about one that is deleted, or was never
// there, would otherwise bring it into the graph. `rows` gets a row for each question.
void AskAboutAccounts(const Schema& schema, std::deque<Row>& rows,
                      std::vector<Question>& questions) {
  const BoundMapping& accounts = schema.mappings.back();
  if (accounts.part != Part::kAccounts) return;
  std::set<std::string_view> ids;
  for (const Question& question : questions) {
    const BoundMapping& mapping = *question.mapping;
    const bool is_removal = question.method == Method::kAnswered && !question.value;
    const bool is_of_account =
        mapping.table_index == accounts.table_index && mapping.key_columns == accounts.key_columns;
    for (size_t i = 0; i < mapping.id_count() && !is_removal && !is_of_account; ++i)
      ids.insert(Unpadded(mapping, i, (*question.row)[mapping.key_columns[i]].text));
  }
  ids.erase("");
  for (const std::string_view id : ids) {
    Row& row = rows.emplace_back(schema.TableOf(accounts).columns.size());
    row[accounts.key_columns[0]] = {Cell::State::kText, std::string(id)};
    questions.push_back({&accounts, &row, nullptr, Method::kByLookup, Use::kWriteIfAbsent});
  }
}

absl::Status AnswerAll(Postgres& database, const Schema& schema,
                       std::span<const Transaction> transactions,
                       std::vector<Question>& questions) {
  if (std::ranges::count(questions, Method::kByLookup, &Question::method) > 0)
    LINKREC_RETURN_IF_ERROR(AwaitVisibility(database, transactions));
  std::map<std::pair<const BoundMapping*, Method>, std::vector<Question*>> groups;
  for (Question& question : questions) {
    if (question.method != Method::kAnswered)
      groups[{question.mapping, question.method}].push_back(&question);
  }
  for (const auto& [kind, group] : groups) {
    for (size_t first = 0; first < group.size(); first += kRowsPerQuery) {
      const size_t count = std::min(kRowsPerQuery, group.size() - first);
      LINKREC_RETURN_IF_ERROR(Answer(database, schema, std::span(group).subspan(first, count)));
    }
  }
  return absl::OkStatus();
}

std::optional<v1::Change> ChangeFor(const Question& question, FactConverter& converter) {
  if (question.use == (question.value ? Use::kWriteIfAbsent : Use::kWriteIfPresent))
    return std::nullopt;
  const std::vector<size_t>& key = question.mapping->key_columns;
  Fact fact{.node = (*question.row)[key[0]].text, .value = question.value};
  if (key.size() > 1) fact.other = (*question.row)[key[1]].text;
  std::optional<v1::Change> change = converter.ChangeFor(*question.mapping, fact);
  if (change && change->link().has_add() && !change->link().add().has_time()) {
    change->mutable_link()->mutable_add()->set_time(
        std::min(question.transaction->commit_time, std::time(nullptr)));
  }
  return change;
}

}  // namespace

absl::StatusOr<std::vector<v1::Change>> Translate(Postgres& database, const Schema& schema,
                                                  std::span<const Transaction> transactions,
                                                  FactConverter& converter) {
  std::vector<Question> questions;
  for (const Transaction& transaction : transactions) {
    for (const RowChange& change : transaction.rows) {
      for (const BoundMapping& mapping : schema.mappings) {
        if (mapping.table_index == change.table_index) Ask(mapping, change, transaction, questions);
      }
    }
  }
  std::deque<Row> accounts;
  AskAboutAccounts(schema, accounts, questions);
  LINKREC_RETURN_IF_ERROR(AnswerAll(database, schema, transactions, questions));
  std::vector<v1::Change> changes;
  for (size_t i = 0; i < questions.size(); ++i) {
    if (questions[i].use != Use::kOldAccount) {
      if (auto change = ChangeFor(questions[i], converter)) changes.push_back(*std::move(change));
    } else if (!questions[i].value && questions[i + 1].value) {
      return NeedsComparison("a deleted account has come back");
    }
  }
  return changes;
}

}  // namespace linkrec::sync
