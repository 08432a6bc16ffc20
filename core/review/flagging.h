#pragma once

#include "core/review/rows.h"

namespace paddock::review {

/// Finds the flags that need no diff, which include all that hold a file back.
class Flagger {
public:
    explicit Flagger(Look& look) : m_look(look) {}
    Flagger(Look& look, const std::vector<Row>& /*rows*/) : m_look(look) {}

    flags::Flags of(const Row& row);

private:
    bool leavesProject(const Row& row);
    bool makesRepository(const Row& row);
    bool isRunByGit(const std::string& path);

    Look& m_look;
    std::optional<std::vector<std::string>> m_runByGit;
};

} // namespace paddock::review
