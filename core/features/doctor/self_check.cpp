#include "core/features/doctor/self_check.h"

#include "core/base/text/bytes.h"
#include "core/features/doctor/check.h"

namespace paddock::doctor {
namespace {

std::string asSentence(std::string_view words)
{
    std::string sentence = text::visible(words) + '.';
    sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
    return sentence;
}

/// Paddock's errors have the form "cause; fix".
Finding startFinding(const Result<>& started)
{
    Finding finding{"start", "Start", "A sandbox starts with every layer in place", started.has_value()};
    if (started) {
        finding.detail = "It started, and ran the probe.";
        return finding;
    }
    const std::string& message = started.error().message();
    const auto split = message.find("; ");
    finding.detail =
        asSentence("no sandbox can start, so nothing else was checked: " + message.substr(0, split));
    finding.fix = split == std::string::npos ? reinstallFix : asSentence(message.substr(split + 2));
    return finding;
}

Result<> startAndProbe(ProbeRunner& probeRunner)
{
    TRY(probeRunner.start());
    TRY(requireControl(probeRunner.inside({"read", probeRunner.fixtures.path("project/notes.txt")}),
                       "reading the project"));
    return {};
}

} // namespace

SelfCheck::SelfCheck(supervisor::Services& services, std::string temporary, Observer observer)
    : m_services(services), m_observer(std::move(observer)), m_testSandboxes(services, m_stop.get_token()),
      m_thread([this, temporary = std::move(temporary)] {
          if (const auto examined = sys::catching([&] { examine(temporary); }); !examined) {
              report({"self-check", "Start", "The checks run to their end", false,
                      asSentence(examined.error().message()), "Run them again."},
                     1);
              ignore(sys::catching([this] { return m_testSandboxes.close(); }));
          }
          m_services.workers.toMain([this] { m_observer.finished(); });
      })
{}

SelfCheck::~SelfCheck()
{
    m_stop.request_stop();
}

void SelfCheck::examine(const std::string& temporary)
{
    const auto fixtures = Fixtures::make(temporary, m_services.places.state);
    if (!fixtures)
        return report(
            {"fixtures", "Start", "The checks can be set up", false, asSentence(fixtures.error().message()),
             "See that TMPDIR is a folder that you can write to, and that paddock-probe is beside paddockd."},
            1);
    ProbeRunner probeRunner(m_testSandboxes, **fixtures, m_services.places);
    const auto started = startAndProbe(probeRunner);
    std::vector<Group> groups;
    if (started)
        groups = {fileChecks(probeRunner),
                  processChecks(probeRunner),
                  socketChecks(probeRunner),
                  networkChecks(probeRunner),
                  callChecks(),
                  runnerChecks(probeRunner),
                  limitChecks(),
                  containerChecks()};
    std::size_t total = 1;
    for (const auto& group : groups)
        total += group.checks.size();

    report(startFinding(started), total);
    for (const auto& group : groups) {
        for (const auto& check : group.checks) {
            if (m_stop.stop_requested())
                return;
            const auto seen = check.test(probeRunner);
            report({check.name, group.name, check.title, seen.has_value(),
                    seen ? *seen : asSentence(seen.error().message()), seen ? "" : group.fix},
                   total);
        }
    }
    ignore(m_testSandboxes.close());
}

void SelfCheck::report(Finding finding, std::size_t total)
{
    m_services.workers.toMain(
        [this, finding = std::move(finding), total] { m_observer.found(finding, total); });
}

} // namespace paddock::doctor
