#pragma once

#include "tests/files/export/review_cli_test.h"

namespace paddock::test {

/// The paths that `paddock export` says it wrote or deleted.
inline Words exportedIn(const std::string& output)
{
    Words paths;
    for (const auto& line : text::split(output, '\n'))
        paths.push_back(line.substr(line.find(' ') + 1));
    return paths;
}

/// For the changes that a plain export leaves.
class HoldingBackTest : public ReviewCliTest {
protected:
    /// Such as "notes your-file", or "out.log ignored".
    Words held() const
    {
        Words lines;
        for (const Json& change : json({"diff", "box", "--json"}))
            if (change["selected"] == false)
                lines.push_back(
                    change.value("path", "") + ' ' +
                    (change["ignored"] == true ? "ignored" : change["flags"].at(0).value("id", "")));
        return lines;
    }

    /// Exports without naming anything, and returns the paths that went.
    Words exportPlainly() const { return exportedIn(succeed({"export", "box"})); }
};

} // namespace paddock::test
