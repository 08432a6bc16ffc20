#include "core/files/git/command.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <sys/mman.h>
#include <unistd.h>

namespace paddock::git {
namespace {

/// Long enough to type a key's passphrase.
constexpr int gitTimeoutMs = 5 * 60 * 1000;

Result<sys::UniqueFd> fileHolding(std::string_view bytes)
{
    auto file = TRY(sys::ownFd(::memfd_create("git", MFD_CLOEXEC), "running git"));
    TRY(sys::writeAll(file.get(), bytes));
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
}

/// What a worktree with this git folder is doing to the branch while its HEAD is detached, or "".
/// No command of git's tells, and these are plain files with every way of storing refs.
std::string operationOn(const std::string& gitFolder, const std::string& branch)
{
    const auto names = [&](const char* file, const std::string& line) {
        return std::ranges::count(text::split(sys::readFile(gitFolder + file).value_or(""), '\n'), line) > 0;
    };
    for (const char* file :
         {"/rebase-merge/head-name", "/rebase-merge/update-refs", "/rebase-apply/head-name"})
        if (names(file, "refs/heads/" + branch))
            return "rebase";
    return names("/BISECT_START", branch) ? "bisection" : "";
}

} // namespace

Result<Command> Command::in(const std::string& top, const sys::Environment& environment)
{
    if (!sys::exists(top + "/.git"))
        return fail(Error::Code::Invalid, text::visible(top) + " is not a git repository");
    const auto program = sys::findProgram("git", sys::valueOf(environment, "PATH") + ":/usr/bin:/bin");
    if (!program)
        return fail(Error::Code::Unsupported, "git is not installed");

    Command command;
    command.m_program = *program;
    command.m_folder = top;
    command.m_environment = environment;
    // The caller may be a hook, whose variables would send git to another repository.
    for (const char* name :
         {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
          "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX"})
        command.m_environment.erase(name);
    return command.with("GIT_OPTIONAL_LOCKS", "0").with("GIT_TERMINAL_PROMPT", "0");
}

Command Command::with(const std::string& name, const std::string& value) const
{
    auto copy = *this;
    copy.m_environment[name] = value;
    return copy;
}

Command Command::at(const std::string& folder) const
{
    auto copy = *this;
    copy.m_folder = folder;
    return copy;
}

Command Command::holding(int fd) const
{
    auto copy = *this;
    copy.m_held = fd;
    return copy;
}

Result<std::string> Command::run(const std::vector<std::string>& arguments, std::string_view input) const
{
    const auto given = TRY(fileHolding(input));
    const auto complaints = TRY(fileHolding({}));
    sys::SpawnOptions options{
        {m_program}, m_environment, m_folder, {given.get(), -1, complaints.get()}, true};
    if (m_held >= 0)
        options.fds.push_back(m_held);
    // These describe the user's checkout, and would leak into an index of ours.
    for (const char* setting : {"core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false"})
        options.argv.insert(options.argv.end(), {"-c", setting});
    options.argv.insert(options.argv.end(), arguments.begin(), arguments.end());
    auto captured = TRY(sys::capture(std::move(options), gitTimeoutMs, std::size_t{1} << 30));
    // What a forge answers to a push, such as where to open a pull request, is on standard error.
    const bool isPush = !arguments.empty() && arguments.front() == "push";
    if (captured.status == 0 && !isPush)
        return std::move(captured.output);

    ::lseek(complaints.get(), 0, SEEK_SET);
    auto lines = text::split(sys::readAll(complaints.get(), 1 << 20).value_or(""), '\n');
    if (captured.status == 0) {
        for (const auto& line : lines)
            if (line.starts_with("remote:"))
                captured.output += line + '\n';
        return std::move(captured.output);
    }
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("hint:"); });
    lines.erase(lines.begin(), lines.end() - std::min<std::size_t>(lines.size(), 3));
    return fail(Error::Code::System, "git failed: " + text::visible(text::join(lines, "; ")));
}

Result<std::string> Command::word(const std::vector<std::string>& arguments, std::string_view input) const
{
    auto output = TRY(run(arguments, input));
    if (output.ends_with('\n'))
        output.pop_back();
    return output;
}

std::string Command::commitOf(const std::string& name) const
{
    return word({"rev-parse", "-q", "--verify", "--end-of-options", name + "^{commit}"}).value_or("");
}

Result<std::string> Command::tipOf(const std::string& branch) const
{
    // Unlike rev-parse, this tells a missing branch from a failure. It also lists those beneath the name.
    const auto ref = "refs/heads/" + branch;
    for (const auto& line :
         text::split(TRY(run({"for-each-ref", "--format=%(refname) %(objectname)", ref})), '\n'))
        if (line.starts_with(ref + ' '))
            return line.substr(ref.size() + 1);
    return std::string();
}

Result<std::string> Command::pathOf(const std::string& name) const
{
    return word({"rev-parse", "--path-format=absolute", "--git-path", name});
}

bool Command::isPartial() const
{
    return run({"config", "--get-regexp", R"(^(remote\..*\.promisor|extensions\.partialclone)$)"})
        .has_value();
}

Result<> Command::checkNotInUse(const std::string& branch) const
{
    if (TRY(run({"worktree", "list", "--porcelain"})).contains("\nbranch refs/heads/" + branch + '\n'))
        return fail(Error::Code::Conflict,
                    "the branch " + text::visible(branch) +
                        " is checked out, so nothing was written; switch to another first");
    const auto common = TRY(word({"rev-parse", "--path-format=absolute", "--git-common-dir"}));
    std::vector<std::string> folders{common};
    if (const auto linked = sys::openFolder(common + "/worktrees"))
        for (const auto& entry : TRY(sys::listFolder(linked->get())))
            folders.push_back(common + "/worktrees/" + entry.name);
    for (const auto& folder : folders)
        if (const auto operation = operationOn(folder, branch); !operation.empty())
            return fail(Error::Code::Conflict, "a " + operation + " of the branch " + text::visible(branch) +
                                                   " is under way, so nothing was written; finish it first");
    return {};
}

Result<> Command::moveBranch(const std::string& name, const std::string& from, const std::string& to) const
{
    TRY(checkNotInUse(name));
    const auto ref = "refs/heads/" + name;
    if (to.empty())
        TRY(run({"update-ref", "-d", ref, from}));
    else
        TRY(run({"update-ref", "-m", "paddock", ref, to, from}));
    return {};
}

Result<Command> Command::storingIn(const std::string& folder) const
{
    TRY(sys::makeFolders(folder + "/pack"));
    // Quoted, or a colon would split it.
    std::string objects = "\"";
    for (const char letter : TRY(pathOf("objects")))
        objects.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
    objects += '"';
    if (const auto further = sys::valueOf(m_environment, "GIT_ALTERNATE_OBJECT_DIRECTORIES");
        !further.empty())
        objects += ':' + further;
    return with("GIT_OBJECT_DIRECTORY", folder).with("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects);
}

Command Command::withoutFilters() const
{
    // Git reads this variable after every other source of settings.
    auto settings = sys::valueOf(m_environment, "GIT_CONFIG_PARAMETERS");
    const auto keys = run({"config", "-z", "--name-only", "--get-regexp", R"(^filter\.)"}).value_or("");
    for (const auto& key : text::split(keys, '\0')) {
        settings += settings.empty() ? "'" : " '";
        for (const char letter : key)
            settings += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
        settings += "'=''";
    }
    return settings.empty() ? *this : with("GIT_CONFIG_PARAMETERS", settings);
}

bool isObjectName(std::string_view word)
{
    return (word.size() == 40 || word.size() == 64) &&
           word.find_first_not_of("0123456789abcdef") == word.npos;
}

std::set<std::string> commitsIn(const std::string& list)
{
    std::set<std::string> commits;
    for (auto& line : text::split(list, '\n'))
        if (isObjectName(line))
            commits.insert(std::move(line));
    return commits;
}

std::string nulSeparated(const std::vector<std::string>& paths)
{
    std::string list;
    for (const auto& path : paths)
        list.append(path).push_back('\0');
    return list;
}

} // namespace paddock::git
