#include "core/setup/agents/project_files.h"

#include "core/setup/agents/regular_file.h"
#include "core/setup/documents/jobs.h"

#include <linux/openat2.h>

namespace paddock::agents {
namespace {

constexpr std::size_t largestProjectFile = 1 << 20;
constexpr int mostProjectFiles = 2000;

class ProjectFileCheck {
public:
    ProjectFileCheck(confined::Worker& worker, const ProjectRule& rule, int root, const std::string& project)
        : m_worker(worker), m_rule(rule), m_root(root), m_project(project)
    {}

    /// A folder stands for the Markdown files beneath it.
    Result<> check(const std::string& path, bool isNamed = true)
    {
        const auto file = sys::openResolved(m_root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY,
                                            RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS);
        if (!file)
            return {};
        if (++m_opened > mostProjectFiles)
            return refusal(path, "is one of too many files to check");
        if (S_ISDIR(TRY(sys::statAt(file->get())).st_mode)) {
            if (isNamed && !path.ends_with('/'))
                return {};
            for (const auto& entry : TRY(sys::listFolder(file->get())))
                TRY(check(sys::joinPath(path, entry.name), false));
            return {};
        }
        if (!isNamed && !path.ends_with(".md"))
            return {};
        const auto content = readRegular(file->get(), "it", largestProjectFile);
        if (!content)
            return refusal(path, "cannot be checked, because " + content.error().message());
        const auto found = TRY(m_worker.ask(jobs::FindRefused{path, *content, m_rule.refuse, m_rule.allow}));
        if (found.hasEscape)
            return refusal(path, "cannot be checked, because an escape in it could spell any setting");
        return found.setting.empty() ? Result<>() : refusal(path, "sets " + text::visible(found.setting));
    }

private:
    Result<> refusal(const std::string& path, const std::string& cause) const
    {
        return fail(Error::Code::Unsupported,
                    "the project's " + text::visible(path.substr(m_project.size() + 1)) + ' ' + cause +
                        ", and no file in a project may say where your key and prompts go; move that to your "
                        "own settings, or name the file in `hide` under [files]");
    }

    confined::Worker& m_worker;
    const ProjectRule& m_rule;
    int m_root;
    const std::string& m_project;
    int m_opened = 0;
};

} // namespace

Result<> checkProjectFiles(const std::vector<ProjectRule>& rules, int root, const std::string& project,
                           const std::string& folder)
{
    confined::Worker worker;
    for (const auto& rule : rules) {
        ProjectFileCheck files(worker, rule, root, project);
        for (std::string place = sys::isWithin(folder, project) ? folder : project;;
             place = sys::parentPath(place)) {
            for (const auto& name : rule.names)
                TRY(files.check(sys::joinPath(place, name)));
            if (place.size() <= project.size())
                break;
        }
    }
    return {};
}

} // namespace paddock::agents
