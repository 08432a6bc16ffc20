#include "core/features/doctor/examination.h"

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

Result<> startAndProbe(Bench& bench)
{
    TRY(bench.start());
    TRY(requireControl(bench.inside({"read", bench.fixtures.path("project/notes.txt")}),
                       "reading the project"));
    return {};
}

} // namespace

Examination::Examination(supervisor::Services& services, std::string temporary, Observer observer)
    : m_services(services), m_observer(std::move(observer)), m_ward(services, m_stop.get_token()),
      m_thread([this, temporary = std::move(temporary)] {
          examine(temporary);
          m_services.workers.toMain([this] { m_observer.finished(); });
      })
{}

Examination::~Examination()
{
    m_stop.request_stop();
}

void Examination::examine(const std::string& temporary)
{
    const auto fixtures = Fixtures::make(temporary, m_services.places.state);
    if (!fixtures)
        return report(
            {"fixtures", "Start", "The checks can be set up", false, asSentence(fixtures.error().message()),
             "See that TMPDIR is a folder that you can write to, and that paddock-probe is beside paddockd."},
            1);
    Bench bench(m_ward, **fixtures, m_services.places);
    const auto started = startAndProbe(bench);
    std::vector<Group> groups;
    if (started)
        groups = {fileChecks(bench),    processChecks(bench), socketChecks(bench),
                  networkChecks(bench), callChecks(),         limitChecks()};
    std::size_t total = 1;
    for (const auto& group : groups)
        total += group.checks.size();

    report(startFinding(started), total);
    for (const auto& group : groups) {
        for (const auto& check : group.checks) {
            if (m_stop.stop_requested())
                return;
            const auto seen = check.test(bench);
            report({check.name, group.name, check.title, seen.has_value(),
                    seen ? *seen : asSentence(seen.error().message()), seen ? "" : group.fix},
                   total);
        }
    }
    ignore(m_ward.close());
}

void Examination::report(Finding finding, std::size_t total)
{
    m_services.workers.toMain(
        [this, finding = std::move(finding), total] { m_observer.found(finding, total); });
}

} // namespace paddock::doctor
