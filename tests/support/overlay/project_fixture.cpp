#include "tests/support/overlay/project_fixture.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/text/words.h"

#include <array>
#include <csignal>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::test {
namespace {

std::string runScript(const std::string& folder, const std::string& script,
                      const std::function<void()>& prepare)
{
    auto output = must(sys::makePipe());
    const pid_t child = ::fork();
    if (child == 0) {
        ::dup2(output.write.get(), 1);
        ::dup2(output.write.get(), 2);
        try {
            prepare();
            must(check(::chdir(folder.c_str()), "entering", folder));
            for (const char* name : {"GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"})
                ::setenv(name, "Tester", 1);
            ::setenv("EMAIL", "tester@example.test", 1);
            ::setenv("LC_ALL", "C", 1);
            ::execl("/bin/bash", "bash", "-ec", script.c_str(), nullptr);
        } catch (const std::exception& error) {
            ignore(sys::writeAll(2, error.what()));
        }
        ::_exit(127);
    }
    output.write.reset();
    auto text = must(sys::readAll(output.read.get(), 64 << 20));
    int status = 0;
    ::waitpid(child, &status, 0);
    if (status != 0)
        throw std::runtime_error("failed: " + script + "\n" + text);
    return text;
}

class NamespacedFiles : public workspace::LockedFiles {
public:
    Result<sys::UniqueFd> open(int dir, const std::string& name, int flags) override
    {
        // A child that shares the descriptor table opens onto a number that is reserved here.
        auto slot = TRY(sys::duplicate(dir));
        const int error = inChild([&] {
            const sys::UniqueFd file(::openat(dir, name.c_str(), flags));
            return file && ::dup3(file.get(), slot.get(), O_CLOEXEC) >= 0 ? 0 : errno;
        });
        if (error)
            return fail(Error::system(error, "opening", name));
        return slot;
    }

    Result<std::string> readAttribute(int fd, const std::string& name) override
    {
        auto pipe = TRY(sys::makePipe());
        inChild([&] {
            std::array<char, 64> value{};
            const auto size = ::fgetxattr(fd, name.c_str(), value.data(), value.size());
            return sys::writeAll(pipe.write.get(),
                                 {value.data(), size < 0 ? 0U : static_cast<unsigned>(size)})
                       ? 0
                       : 1;
        });
        pipe.write.reset();
        return sys::readAll(pipe.read.get(), 64);
    }

private:
    static int inChild(std::function<int()> work)
    {
        std::vector<char> stack(1 << 18);
        const auto start = [](void* argument) {
            enterUserNamespace();
            ::_exit((*static_cast<std::function<int()>*>(argument))());
            return 0;
        };
        int status = 0;
        ::waitpid(::clone(start, stack.data() + stack.size(), CLONE_FILES | SIGCHLD, &work), &status, 0);
        return WIFEXITED(status) ? WEXITSTATUS(status) : EIO;
    }
};

} // namespace

void enterUserNamespace()
{
    const auto uid = std::to_string(::getuid());
    const auto gid = std::to_string(::getgid());
    must(check(::unshare(CLONE_NEWUSER | CLONE_NEWNS), "making a user namespace"));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/setgroups", "deny"));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/uid_map", uid + " " + uid + " 1"));
    must(sys::writeFileAt(AT_FDCWD, "/proc/self/gid_map", gid + " " + gid + " 1"));
}

void dropCapabilities()
{
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> none{};
    must(check(::syscall(SYS_capset, &header, none.data()), "dropping capabilities"));
}

const std::string listTree = R"(
    find . -mindepth 1 -name .git -prune -o -printf '%y %m %p %l\0' | sort -z | tr '\0' '\n'
    find . -name .git -prune -o -type f -print0 | sort -z | xargs -0r md5sum
)";

std::string shell(const std::string& folder, const std::string& script)
{
    return runScript(folder, script, [] {});
}

std::string shellInside(const workspace::Workspace& workspace, const std::string& script)
{
    const auto options = "userxattr,lowerdir=" + text::join(workspace.lower, ":") +
                         ",upperdir=" + workspace.upper + ",workdir=" + workspace.work + ",volatile";
    auto output = runScript(workspace.project, script, [&] {
        enterUserNamespace();
        must(check(::mount("overlay", workspace.project.c_str(), "overlay", 0, options.c_str()), "mounting"));
    });
    // A volatile mount, which spares the tests a sync of the whole disk, leaves a mark against the next.
    must(sys::removeTree(workspace.work + "/work"));
    return output;
}

std::shared_ptr<workspace::LockedFiles> lockedFiles()
{
    return std::make_shared<NamespacedFiles>();
}

void ProjectFixture::commitAll() const
{
    onHost("git init -q -b main --template= && git add -A && git commit -q --allow-empty -m work");
}

workspace::Workspace ProjectFixture::freeze(const workspace::Options& options)
{
    return must(store.create("w" + std::to_string(++m_made), project, options));
}

} // namespace paddock::test
