#include "core/features/doctor/check.h"

#include <cstring>

namespace paddock::doctor {
namespace {

Result<std::string> requireRefusal(ProbeRunner& probeRunner, const Probe& probe, const std::string& error)
{
    const Answer answer = TRY(probeRunner.inside(probe));
    if (answer.ok())
        return breach("it worked inside the sandbox");
    if (answer.word != error)
        return breach("inside, the answer was " + describe(answer) + " and not " + describe({error}));
    return "Inside: " + describe(answer) + ".";
}

} // namespace

const char* const reinstallFix =
    "Build or install Paddock again, so that all its programs are of one release, and run `paddock daemon "
    "stop`. If "
    "the check still fails, run no agent on this host and report it as SECURITY.md says.";

Test refusedInside(Probe probe, std::string error)
{
    return [probe = std::move(probe),
            error = std::move(error)](ProbeRunner& probeRunner) -> Result<std::string> {
        TRY(requireControl(probeRunner.outside(probe), "the same probe outside"));
        return TRY(requireRefusal(probeRunner, probe, error)) + " Outside: it works.";
    };
}

Test refusedIfOffered(Probe probe, std::string error)
{
    return [probe = std::move(probe),
            error = std::move(error)](ProbeRunner& probeRunner) -> Result<std::string> {
        const Answer control = TRY(probeRunner.outside(probe));
        const std::string refusal = TRY(requireRefusal(probeRunner, probe, error));
        if (control.ok())
            return refusal + " Outside: it works.";
        return refusal + " Outside: " + describe(control) +
               ". This host lacks or forbids it anyway, so only the exact error was checked.";
    };
}

Test refusedUnlike(Probe probe, std::string error, Probe control, std::string what)
{
    return [probe = std::move(probe), error = std::move(error), control = std::move(control),
            what = std::move(what)](ProbeRunner& probeRunner) -> Result<std::string> {
        TRY(requireControl(probeRunner.inside(control), what));
        return TRY(requireRefusal(probeRunner, probe, error)) + " Control: " + what + " works.";
    };
}

std::string describe(const Answer& answer)
{
    if (answer.text == "SIGSYS")
        return "killed by the filter (SIGSYS)";
    for (int number = 1; number <= EHWPOISON; ++number)
        if (const char* name = ::strerrorname_np(number); name && answer.word == name)
            return ::strerrordesc_np(number) + (" (" + answer.word + ")");
    return answer.word;
}

Result<std::string> requireControl(Result<Answer> answer, const std::string& what)
{
    if (answer && answer->ok())
        return std::move(answer->text);
    return fail(Error::Code::State, "the control, " + what + ", failed, so the check proves nothing: " +
                                        (answer ? describe(*answer) : answer.error().message()));
}

std::unexpected<Error> breach(std::string what)
{
    return fail(Error::Code::Invalid, std::move(what));
}

} // namespace paddock::doctor
