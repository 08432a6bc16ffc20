#pragma once

#include "core/api/types/dependencies.h"
#include "core/api/types/evaluations.h"
#include "core/api/types/sandbox.h"
#include "core/record/database/writer.h"

namespace paddock::evaluation {

/// What an attempt has changed since its start, whether that is exported or not.
struct AttemptWork {
    std::string digest; ///< Empty until it has been measured.
    std::int64_t files = 0;
    api::LineCounts lines;
    std::vector<std::string> testsEdited;
    std::vector<std::string> testsAdded;
    std::vector<api::DependencyChange> dependencies;
    api::PackageCounts packages;

    void fields(auto& visit)
    {
        visit("digest", digest);
        visit("files", files);
        visit("lines", lines);
        visit("tests_edited", testsEdited);
        visit("tests_added", testsAdded);
        visit("dependencies", dependencies);
        visit("packages", packages);
    }
};

/// What is stored about an attempt besides its sandbox. Its texts are masked.
struct StoredAttempt {
    std::string task; ///< The first line.
    std::string test;
    std::string testFolder; ///< Relative to the project.
    /// The caller's harmless ones, for a daemon that knows no others.
    std::map<std::string, std::string> variables;
    unsigned umask = 022;
    bool hasEnded = false; ///< Its first run has.
    bool kept = false;
    std::int64_t durationMs = 0;
    std::vector<std::string> denials;
    AttemptWork work;
    std::optional<api::EvalScore> score; ///< Of that work.

    void fields(auto& visit)
    {
        visit("task", task);
        visit("test", test);
        visit("test_folder", testFolder);
        visit("variables", variables);
        visit("umask", umask);
        visit("has_ended", hasEnded);
        visit("kept", kept);
        visit("duration_ms", durationMs);
        visit("denials", denials);
        visit("work", work);
        visit("score", score);
    }
};

/// These take the id of its sandbox.
database::Change saveAttempt(const std::string& sandbox, const StoredAttempt& attempt);
database::Change eraseAttempt(const std::string& sandbox);
/// By those ids. A damaged one is left out.
Result<std::map<std::string, StoredAttempt>> readAttempts(database::Database& database);

} // namespace paddock::evaluation
