#include "core/files/review/committed.h"

#include "core/base/text/git_quote.h"
#include "core/base/text/words.h"
#include "core/files/git/command.h"

#include <algorithm>
#include <set>

namespace paddock::review {
namespace {

/// With more paths, listing everything is quicker than matching each.
constexpr std::size_t mostPathsNamed = 100;
constexpr std::uint64_t mostBytesAtOnce = 64 << 20;

struct GitEntry {
    std::uint32_t mode = 0;
    std::string object;
};

/// The questions about the paths of one repository.
class CommitQueries {
public:
    CommitQueries(Trees& trees, git::Command git, std::string top)
        : m_trees(trees), m_git(std::move(git)), m_top(std::move(top))
    {}

    Result<> answer(const std::vector<std::string>& paths, std::map<std::string, Committed>& answers)
    {
        for (const auto& path : paths)
            m_files[path.substr(m_top.empty() ? 0 : m_top.size() + 1)].answer = &answers[path];
        TRY(list({"ls-files", "-z", "--stage"}, 1, &File::staged));
        // Only a branch with no commit yet has no tree to list.
        if (const auto listed = list({"ls-tree", "-z", "-r", "HEAD"}, 2, &File::head);
            !listed && (listed.error().errnum() != 0 || !m_git.commitOf("HEAD").empty()))
            return listed;
        TRY(nameContents());
        TRY(loadBlobs());
        for (const auto& [path, file] : m_files) {
            file.answer->state = file.differs ? Committed::State::Differs : Committed::State::Same;
            file.answer->head = TRY(versionIn(path, file, file.head));
            file.answer->staged = TRY(versionIn(path, file, file.staged));
        }
        return {};
    }

private:
    struct File {
        Committed* answer = nullptr;
        GitEntry head;
        GitEntry staged;
        bool differs = false;
        bool converted = false; ///< A filter or line endings stand between the file and its blob.
    };

    Result<> list(std::vector<std::string> arguments, std::size_t objectField, GitEntry File::* side)
    {
        arguments.emplace_back("--");
        if (m_files.size() <= mostPathsNamed)
            for (const auto& [path, file] : m_files)
                arguments.push_back(path);
        for (const auto& line : text::split(TRY(m_git.run(arguments)), '\0')) {
            const auto tab = line.find('\t');
            const auto file = m_files.find(line.substr(tab + 1));
            if (file == m_files.end())
                continue;
            const auto fields = text::split(line.substr(0, tab), ' ');
            const auto mode = static_cast<std::uint32_t>(std::strtoul(line.c_str(), nullptr, 8));
            if (fields.size() > objectField && (S_ISREG(mode) || S_ISLNK(mode)))
                file->second.*side = {mode, fields[objectField]};
        }
        return {};
    }

    Result<std::vector<std::string>> hash(const std::vector<std::string>& paths, const char* filters) const
    {
        if (paths.empty())
            return std::vector<std::string>();
        std::string lines;
        for (const auto& path : paths)
            lines += text::quotedForGit(path) + '\n';
        auto names = text::split(TRY(m_git.run({"hash-object", filters, "--stdin-paths"}, lines)), '\n');
        if (names.size() != paths.size())
            return fail(Error::Code::System, "git did not name every file");
        return names;
    }

    /// Not `git status`, which believes the index: the user may have told that to overlook an edit.
    Result<> nameContents()
    {
        auto& project = *TRY(m_trees.project());
        std::vector<std::string> plain;
        for (auto& [path, file] : m_files) {
            const auto whole = sys::joinPath(m_top, path);
            const auto node = TRY(project.find(whole));
            file.differs = file.head.mode != 0 || S_ISREG(node.mode) || S_ISLNK(node.mode);
            if (S_ISREG(node.mode) && S_ISREG(file.head.mode) && project.open(whole, node))
                plain.push_back(path);
        }
        // The user's filters run only on what differs without them.
        const auto raw = TRY(hash(plain, "--no-filters"));
        std::vector<std::string> others;
        std::vector<std::string> othersRaw;
        for (std::size_t at = 0; at < plain.size(); ++at) {
            auto& file = m_files.at(plain[at]);
            file.differs = raw[at] != file.head.object;
            if (file.differs) {
                others.push_back(plain[at]);
                othersRaw.push_back(raw[at]);
            }
        }
        const auto filtered = TRY(hash(others, "--filters"));
        for (std::size_t at = 0; at < others.size(); ++at) {
            auto& file = m_files.at(others[at]);
            file.differs = filtered[at] != file.head.object;
            file.converted = filtered[at] != othersRaw[at];
        }
        return {};
    }

    Result<> loadBlobs()
    {
        std::set<std::string> objects;
        for (const auto& [path, file] : m_files)
            if (file.differs)
                objects.insert({file.head.object, file.staged.object});
        objects.erase("");
        if (objects.empty())
            return {};
        const auto sizes = TRY(m_git.run({"cat-file", "--batch-check=%(objectname) %(objectsize)"},
                                         text::join({objects.begin(), objects.end()}, "\n") + '\n'));
        std::vector<std::pair<std::string, std::uint64_t>> batch;
        std::uint64_t bytes = 0;
        for (const auto& line : text::split(sizes, '\n')) {
            const auto space = line.find(' ');
            const auto size = std::strtoull(line.c_str() + space + 1, nullptr, 10);
            if (line.ends_with("missing") || size > largestCompared)
                continue;
            batch.emplace_back(line.substr(0, space), size);
            bytes += size;
            if (bytes > mostBytesAtOnce) {
                TRY(loadBatch(std::exchange(batch, {})));
                bytes = 0;
            }
        }
        return batch.empty() ? Result<>() : loadBatch(batch);
    }

    Result<> loadBatch(const std::vector<std::pair<std::string, std::uint64_t>>& batch)
    {
        std::string names;
        for (const auto& [object, size] : batch)
            names += object + '\n';
        const auto output = TRY(m_git.run({"cat-file", "--batch"}, names));
        std::size_t at = 0;
        for (const auto& [object, size] : batch) {
            at = output.find('\n', at);
            if (at == output.npos || output.size() - at < size + 2)
                return fail(Error::Code::System, "git cut a file short");
            m_blobs[object] = std::make_shared<const std::string>(output.substr(at + 1, size));
            at += size + 2;
        }
        return {};
    }

    Result<Version> versionIn(const std::string& path, const File& file, const GitEntry& entry) const
    {
        const auto blob = m_blobs.find(entry.object);
        if (!file.differs || blob == m_blobs.end())
            return Version{.mode = entry.mode};
        if (!file.converted || S_ISLNK(entry.mode))
            return Version{.mode = entry.mode, .size = blob->second->size(), .bytes = blob->second};
        auto content = m_git.run({"cat-file", "--filters", "--path=" + path, entry.object});
        if (!content && content.error().errnum() != 0)
            return fail(content.error());
        return content && content->size() <= largestCompared ? Version::of(entry.mode, std::move(*content))
                                                             : Version{.mode = entry.mode};
    }

    Trees& m_trees;
    git::Command m_git;
    std::string m_top;
    std::map<std::string, File> m_files; ///< By their paths in the repository.
    std::map<std::string, std::shared_ptr<const std::string>> m_blobs;
};

} // namespace

std::vector<std::string> checkoutsAbove(Trees& trees, const std::string& path)
{
    std::vector<std::string> tops;
    for (std::size_t end = 0; end != path.npos; end = path.find('/', end + 1))
        if (trees.isCheckout(path.substr(0, end)))
            tops.push_back(path.substr(0, end));
    return tops;
}

Result<std::map<std::string, Committed>> askCommitted(Trees& trees, const std::vector<std::string>& paths)
{
    std::map<std::string, Committed> answers;
    std::map<std::string, std::vector<std::string>> byRepository;
    for (const auto& path : paths) {
        answers[path];
        if (const auto tops = checkoutsAbove(trees, path); !tops.empty())
            byRepository[tops.back()].push_back(path);
    }
    for (const auto& repository : byRepository) {
        const auto& top = repository.first;
        const auto& inside = repository.second;
        const auto asked = [&]() -> Result<> {
            const auto folder = sys::joinPath(trees.context.workspace.project, top);
            const auto git = TRY(git::Command::in(folder, trees.gitVariables));
            // A review does not wait for the network.
            return CommitQueries(trees,
                                 git.with("GIT_LITERAL_PATHSPECS", "1")
                                     .with("GIT_NO_LAZY_FETCH", "1")
                                     .with("GIT_LFS_SKIP_SMUDGE", "1"),
                                 top)
                .answer(inside, answers);
        }();
        if (!asked && (asked.error().errnum() != 0 || asked.error().code() == Error::Code::Cancelled))
            return fail(asked.error());
        if (!asked)
            for (const auto& path : inside)
                answers[path] = {Committed::State::Unknown};
    }
    return answers;
}

} // namespace paddock::review
