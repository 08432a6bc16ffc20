#pragma once

#include "core/files/git/package_jobs.h"
#include "core/files/review/rows.h"

namespace paddock::review {

/// Tells which changes give a package manager something new to run at install. For one operation.
class InstallScripts {
public:
    explicit InstallScripts(Trees& trees) : m_trees(trees) {}

    bool areChangedBy(const Row& row);

private:
    using Steps = jobs::ReadInstallSteps::Reply;

    std::shared_ptr<const Steps> stepsOf(const std::string& name, const Version& version);
    bool gainsSteps(const Row& row, const std::string& name);
    bool isRun(const std::string& path);
    const std::set<std::string>& filesRunFrom(const std::string& folder);

    Trees& m_trees;
    std::unique_ptr<confined::Worker> m_worker;
    std::map<std::string, std::set<std::string>> m_filesRun; ///< By a package's folder.
};

} // namespace paddock::review
