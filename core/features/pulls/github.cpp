#include "core/features/pulls/github.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/base/text/json.h"
#include "core/base/text/words.h"
#include "core/features/pulls/prompts.h"
#include "core/files/git/command.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace paddock::pulls {
namespace {

using api::ChecksState;
using api::ReviewsState;

const Json& memberOf(const Json& object, const char* key)
{
    static const Json none;
    return object.is_object() && object.contains(key) ? object[key] : none;
}

std::string textAt(const Json& object, const char* key)
{
    const Json& value = memberOf(object, key);
    return value.is_string() ? value.get<std::string>() : std::string();
}

/// One line of limited length.
std::string labelAt(const Json& object, const char* key)
{
    return text::visible(textAt(object, key).substr(0, 500));
}

std::int64_t numberAt(const Json& object, const char* key)
{
    const Json& value = memberOf(object, key);
    return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

const Json& listAt(const Json& object, const char* key)
{
    static const Json none = Json::array();
    const Json& value = memberOf(object, key);
    return value.is_array() ? value : none;
}

ChecksState stateOfCheck(const Json& check)
{
    // A check run has a conclusion once it has ended, and a commit's status has a state.
    const auto word = textAt(check, "conclusion") + textAt(check, "state");
    if (word == "SUCCESS")
        return ChecksState::Passed;
    if (word == "SKIPPED" || word == "NEUTRAL")
        return ChecksState::None;
    return word.empty() || word == "PENDING" || word == "EXPECTED" || word == "STALE" ? ChecksState::Pending
                                                                                      : ChecksState::Failed;
}

void readChecks(const Json& view, api::PullRequest& pull)
{
    // A check that ran again is listed twice. gh gives one that has not started the year 1.
    std::map<std::string, std::pair<std::string, api::PullCheck>> latest;
    for (const Json& check : listAt(view, "statusCheckRollup")) {
        const auto workflow = labelAt(check, "workflowName");
        const auto name =
            (workflow.empty() ? "" : workflow + " / ") + labelAt(check, "name") + labelAt(check, "context");
        const auto state = stateOfCheck(check);
        auto started = textAt(check, "startedAt");
        if (state == ChecksState::Pending && started < "1")
            started = "9";
        auto url = labelAt(check, "detailsUrl") + labelAt(check, "targetUrl");
        if (!url.starts_with("https://") && !url.starts_with("http://"))
            url.clear();
        if (!latest.contains(name) || latest[name].first <= started)
            latest[name] = {started, {name, state, url}};
    }
    for (const auto state :
         {ChecksState::Failed, ChecksState::Pending, ChecksState::Passed, ChecksState::None})
        for (const auto& [name, entry] : latest)
            if (entry.second.state == state)
                pull.checks.push_back(entry.second);
    if (!pull.checks.empty())
        pull.status.checks = pull.checks.front().state;
}

std::string authorOf(const Json& item)
{
    const auto login = labelAt(memberOf(item, "author"), "login") + labelAt(memberOf(item, "user"), "login");
    return login.empty() ? "somebody" : login;
}

ReviewsState verdictOf(const std::string& word)
{
    return word == "APPROVED"            ? ReviewsState::Approved
           : word == "CHANGES_REQUESTED" ? ReviewsState::ChangesRequested
                                         : ReviewsState::Commented;
}

/// GitHub has a decision only where the repository's rules ask for reviews.
ReviewsState reviewsOf(const Json& view)
{
    const auto decision = textAt(view, "reviewDecision");
    if (verdictOf(decision) != ReviewsState::Commented)
        return verdictOf(decision);
    std::map<std::string, ReviewsState> standing;
    for (const Json& review : listAt(view, "reviews")) {
        const auto word = textAt(review, "state");
        if (word != "PENDING" && (word != "COMMENTED" || !standing.contains(authorOf(review))))
            standing[authorOf(review)] = verdictOf(word);
    }
    auto all = ReviewsState::None;
    for (const auto& [author, verdict] : standing)
        all = std::max(all, verdict);
    return all == ReviewsState::Approved && decision == "REVIEW_REQUIRED" ? ReviewsState::Commented : all;
}

void readComments(const Json& view, const Json& onLines, api::PullRequest& pull)
{
    std::multimap<std::string, api::PullComment> byTime;
    const auto add = [&](const Json& item, const char* time, ReviewsState verdict) {
        api::PullComment comment{.author = authorOf(item),
                                 .verdict = verdict,
                                 .path = labelAt(item, "path"),
                                 .line = numberAt(item, "line"),
                                 .body = plainLines(textAt(item, "body"))};
        comment.prompt = promptFor(comment, textAt(item, "diff_hunk"), pull.status.number);
        if (!comment.body.empty() && memberOf(item, "isMinimized") != true)
            byTime.emplace(textAt(item, time), std::move(comment));
    };
    for (const Json& review : listAt(view, "reviews"))
        if (const auto word = textAt(review, "state"); word != "PENDING")
            add(review, "submittedAt", verdictOf(word));
    for (const Json& comment : onLines)
        add(comment, "created_at", ReviewsState::None);
    for (const Json& comment : listAt(view, "comments"))
        add(comment, "createdAt", ReviewsState::None);
    for (auto& [time, comment] : byTime)
        pull.comments.push_back(std::move(comment));
    pull.status.comments = std::ssize(pull.comments);
}

Result<Json> viewFields(const Gh& gh, const Repository& repository, const std::string& selector,
                        std::vector<std::string> fields)
{
    for (;;) {
        const auto output = gh.run(
            {"pr", "view", "--repo", repository.name(), "--json", text::join(fields, ","), "--", selector});
        if (output)
            return text::decodeJson(*output);
        // An older gh lacks some fields, and a token may not be allowed to read checks.
        const auto& said = output.error().message();
        const auto dropped = std::erase_if(fields, [&](const std::string& field) {
            return said.contains("Unknown JSON field: \"" + field + '"') ||
                   (field == "statusCheckRollup" && said.contains("not accessible") && said.contains(field));
        });
        if (dropped == 0 || fields.empty())
            return fail(output.error());
    }
}

/// All pages of a list of the REST API. `items` is a jq filter, since an older gh prints each page by itself.
Result<Json> listAll(const Gh& gh, const Repository& repository, const std::string& path, const char* items)
{
    const auto output = TRY(gh.run({"api", "--hostname", repository.host, "--paginate", "--jq", items,
                                    "repos/" + repository.path + path}));
    Json all = Json::array();
    for (const auto& line : text::split(output, '\n'))
        all.push_back(TRY(text::decodeJson(line)));
    return all;
}

Result<api::PullRequest> viewPullRequest(const Gh& gh, const Repository& repository,
                                         const std::string& selector, Detail detail)
{
    using enum api::PullRequestState;
    const Json view = TRY(
        viewFields(gh, repository, selector,
                   {"number", "url", "title", "state", "isDraft", "baseRefName", "headRefName", "headRefOid",
                    "mergeable", "reviewDecision", "reviews", "comments", "statusCheckRollup"}));
    const auto state = textAt(view, "state");
    api::PullRequest pull{.status = {.number = numberAt(view, "number"),
                                     .branch = textAt(view, "headRefName"),
                                     .state = state == "MERGED"                   ? Merged
                                              : state == "CLOSED"                 ? Closed
                                              : memberOf(view, "isDraft") == true ? Draft
                                                                                  : Open,
                                     .reviews = reviewsOf(view)},
                          .title = labelAt(view, "title"),
                          .base = labelAt(view, "baseRefName"),
                          .conflicts = textAt(view, "mergeable") == "CONFLICTING"};
    if (pull.status.number <= 0)
        return fail(Error::Code::Protocol, "gh's answer names no pull request");
    // Later calls go to this address with the user's login, so no answer may move it to another host.
    PullAddress address{repository, std::to_string(pull.status.number)};
    if (const auto given = PullAddress::parse(textAt(view, "url"));
        given && given->repository.host == repository.host)
        address.repository = given->repository;
    pull.status.url = address.url();
    if (const auto head = textAt(view, "headRefOid"); git::isObjectName(head))
        pull.head = head;
    readChecks(view, pull);

    // `gh pr view` leaves out the comments on lines. Each of them belongs to a review.
    Result<Json> onLines = Json::array();
    if (detail == Detail::Whole || !listAt(view, "reviews").empty())
        onLines = listAll(gh, address.repository, "/pulls/" + address.number + "/comments", ".[]");
    TRY(sys::checkCancelled());
    if (!onLines)
        pull.problem = onLines.error().message();
    readComments(view, onLines.value_or(Json::array()), pull);
    return pull;
}

/// What a service other than GitHub Actions has told GitHub about a check.
Result<std::string> reportOf(const Gh& gh, const Repository& repository, const std::string& commit,
                             const std::string& name)
{
    if (commit.empty())
        return std::string();
    const Json statuses = TRY(listAll(gh, repository, "/commits/" + commit + "/status", ".statuses[]"));
    for (const Json& status : statuses)
        if (labelAt(status, "context") == name)
            return textAt(status, "description");
    const Json runs = TRY(listAll(gh, repository, "/commits/" + commit + "/check-runs", ".check_runs[]"));
    for (const Json& run : runs)
        if (const Json& output = memberOf(run, "output"); labelAt(run, "name") == name)
            return textAt(output, "title") + '\n' + textAt(output, "summary") + '\n' + textAt(output, "text");
    return std::string();
}

std::string digitsAfter(const std::string& url, std::string_view mark)
{
    const auto at = url.find(mark);
    const auto rest = at == url.npos ? std::string() : url.substr(at + mark.size());
    return rest.substr(0, rest.find_first_not_of("0123456789"));
}

} // namespace

Result<api::PullRequest> readPullRequest(const Gh& gh, const PullAddress& address, Detail detail)
{
    return viewPullRequest(gh, address.repository, address.number, detail);
}

Result<std::optional<api::PullRequest>> findPullRequest(const Gh& gh, const Repository& into,
                                                        const std::string& head)
{
    using Found = std::optional<api::PullRequest>;
    // `gh pr view` would take such a name for a pull request's number.
    if (head.find_first_not_of("#0123456789") == head.npos) {
        const Json list =
            TRY(text::decodeJson(TRY(gh.run({"pr", "list", "--repo", into.name(), "--head=" + head,
                                             "--state=all", "--json=number,isCrossRepository"}))));
        for (const Json& item : list)
            if (memberOf(item, "isCrossRepository") != true)
                return Found(
                    TRY(viewPullRequest(gh, into, std::to_string(numberAt(item, "number")), Detail::Status)));
        return Found();
    }
    auto pull = viewPullRequest(gh, into, head, Detail::Status);
    if (!pull && pull.error().message().contains("pull requests found"))
        return Found();
    return Found(TRY(std::move(pull)));
}

Result<std::set<std::string>> commitsOf(const Gh& gh, const PullAddress& address)
{
    const Json view = TRY(viewFields(gh, address.repository, address.number, {"commits"}));
    std::set<std::string> commits;
    for (const Json& commit : listAt(view, "commits"))
        commits.insert(textAt(commit, "oid"));
    return commits;
}

Result<std::string> logOf(const Gh& gh, const PullAddress& address, const std::string& head,
                          const api::PullCheck& check)
{
    const auto& repository = address.repository;
    const auto job = digitsAfter(check.url, "/job/") + digitsAfter(check.url, "/jobs/");
    const auto run = digitsAfter(check.url, "/actions/runs/");
    if (run.empty() || !check.url.contains("://" + repository.host + '/'))
        return reportOf(gh, repository, head, check.name).value_or("");
    auto log = gh.run(
        {"run", "view", "--repo", repository.name(), "--log-failed", job.empty() ? run : "--job=" + job});
    // gh has nothing while another job of the run goes on, or where it cannot match steps with their logs.
    if (!job.empty() && text::trim(log.value_or("")).empty())
        log = gh.run({"api", "--hostname", repository.host,
                      "repos/" + repository.path + "/actions/jobs/" + job + "/logs"});
    return log;
}

Result<PullAddress> addressOf(const api::PullRequestStatus& status)
{
    if (auto address = PullAddress::parse(status.url))
        return std::move(*address);
    return fail(Error::Code::Protocol, text::visible(status.url) + " is not the address of a pull request");
}

} // namespace paddock::pulls
