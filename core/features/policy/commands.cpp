#include "core/features/policy/preview.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/policy/model/command_rules.h"
#include "core/supervisor/approvals/grants.h"

namespace paddock::preview {

Result<Answer> aboutCommand(const Premise& premise, const std::vector<std::string>& argv)
{
    if (argv.empty() || argv.front().empty())
        return fail(Error::Code::Invalid, "name a command, such as git push");
    const std::string& program = argv.front();
    const std::string path = program.contains('/')
                                 ? program
                                 : sys::findProgram(program, premise.caller.searchPath()).value_or(program);
    const std::string real =
        sys::realPath(path.starts_with('/') ? path : sys::joinPath(premise.project, path)).value_or("");
    const auto decision = policy::decideCommand(premise.policy.commands, {argv, path, real});
    if (decision.verdict == policy::Verdict::Deny)
        return Answer{Verdict::Deny, decision.rule};
    if (decision.verdict == policy::Verdict::Allow)
        return Answer{Verdict::Allow, decision.rule,
                      restrictsCommands(premise.policy.commands)
                          ? "Each program that it starts is decided by itself."
                          : ""};

    Answer answer{Verdict::Ask, decision.rule};
    for (const auto& grant : premise.grants)
        if (grant.kind == api::RequestKind::Command && grant.data.ends_with('\n' + real))
            answer.note +=
                (answer.note.empty() ? "" : " ") + std::string("You have ") +
                (grant.allow ? "allowed " : "denied ") +
                text::visible(grant.choice == "any" ? "any " + grant.data.substr(0, grant.data.find('\n'))
                                                    : grant.target) +
                " for this project, so that is not asked again.";
    return answer;
}

} // namespace paddock::preview
