#include "core/setup/blueprint/stage.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/setup/blueprint/files.h"

#include <fnmatch.h>
#include <span>

namespace paddock::blueprint {
namespace {

constexpr std::size_t mostInputFiles = 100'000;

class Fingerprint {
public:
    explicit Fingerprint(tree::Tree project) : m_project(std::move(project)) {}

    void add(std::string_view bytes) { m_hash.add(std::to_string(bytes.size())).add(":").add(bytes); }
    std::size_t files() const { return m_files; }
    std::string finish() { return m_hash.finish(); }

    /// Adds what the remaining parts of a pattern match beneath `path`.
    Result<> addMatches(const std::string& path, std::span<const std::string> parts)
    {
        if (parts.empty())
            return addTree(path);
        if (parts[0] == "**")
            TRY(addMatches(path, parts.subspan(1)));
        for (const auto& name : TRY(m_project.names(path))) {
            if (parts[0] == "**" && name != ".git" && name != "node_modules")
                TRY(addMatches(sys::joinPath(path, name), parts));
            else if (parts[0] != "**" && ::fnmatch(parts[0].c_str(), name.c_str(), 0) == 0)
                TRY(addMatches(sys::joinPath(path, name), parts.subspan(1)));
        }
        return {};
    }

private:
    Result<> addTree(const std::string& path)
    {
        if (++m_files > mostInputFiles)
            return fail(Error::Code::Limit, "set-up has more than 100,000 files as inputs; name fewer");
        add(path);
        if (const auto node = path.empty() ? tree::Node{S_IFDIR} : TRY(m_project.find(path));
            !S_ISDIR(node.mode)) {
            add(TRY(signatureOf(m_project, path, node)));
            return {};
        }
        for (const auto& name : TRY(m_project.names(path)))
            if (name != ".git")
                TRY(addTree(sys::joinPath(path, name)));
        return {};
    }

    tree::Tree m_project;
    digest::Sha256 m_hash;
    std::size_t m_files = 0;
};

} // namespace

Result<std::string> fingerprint(const Stage& stage, const std::string& project,
                                std::vector<std::string>& unmatched)
{
    Fingerprint print(TRY(tree::Tree::ofFolder(project, nullptr)));
    for (const Step& step : stage.steps) {
        for (const auto& words : {step.argv, sys::flatten(step.environment)})
            print.add(text::join(words, std::string_view("\0", 1)));
        print.add(step.folder);
    }
    for (const auto& input : stage.inputs) {
        auto parts = text::split(input, '/');
        std::erase(parts, ".");
        const auto before = print.files();
        if (const auto added = print.addMatches("", parts); !added)
            return fail(added.error().during("reading the input", text::visible(input)));
        // Most contexts have no .dockerignore.
        if (print.files() == before && sys::baseName(input) != ".dockerignore")
            unmatched.push_back(input);
    }
    return print.finish();
}

} // namespace paddock::blueprint
