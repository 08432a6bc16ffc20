#include "core/files/git_work/search.h"

#include "core/base/digest/sha256.h"
#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/git/jobs.h"
#include "core/files/tree/copy.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <filesystem>
#include <set>

namespace paddock::git_work {
namespace {

using Kind = Piece::Kind;

constexpr std::size_t longestTitle = 200;
constexpr std::size_t largestPathList = 64 << 20;

std::vector<std::string> commandFor(review::Trees& trees, const Checkouts& checkouts)
{
    constexpr std::array roles{"reviewed", "users", "worktree", "orphan", "doubtful", "made"};
    std::string known;
    for (const auto& [checkout, commit] : trees.context.ledger.heads)
        known += commit + ' ';
    std::vector<std::string> argv{"sh",
                                  "-c",
                                  std::string(resources::get("scripts/find-git-work.sh")),
                                  "find-git-work",
                                  trees.context.workspace.project,
                                  Inspection::basePath,
                                  Inspection::outPath,
                                  known};
    for (const auto& checkout : checkouts.all)
        argv.insert(argv.end(),
                    {checkout.gitFolder, checkout.files, roles.at(static_cast<std::size_t>(checkout.role))});
    return argv;
}

/// Reads what the script wrote, which is as hostile as the repository that it ran in.
class PieceReader {
public:
    PieceReader(review::Trees& trees, const Checkouts& checkouts, std::string folder, std::string out,
                tree::Tree found)
        : m_trees(trees), m_project(trees.context.workspace.project), m_checkouts(checkouts),
          m_folder(std::move(folder)), m_out(std::move(out)), m_found(std::move(found))
    {}

    Result<std::vector<Piece>> run()
    {
        std::vector<Piece> pieces;
        for (int number = 0; S_ISDIR(TRY(m_found.find(std::to_string(number))).mode); ++number) {
            auto piece = TRY(read(std::to_string(number)));
            if (piece)
                pieces.push_back(std::move(*piece));
        }
        return pieces;
    }

private:
    /// Empty for one that the script could not finish: another piece then says so.
    Result<std::optional<Piece>> read(const std::string& number)
    {
        const auto about = TRY(m_trees.worker.ask(jobs::ReadPiece{m_found.readIfFile(number + "/about")}));
        if (!about)
            return fail(Error::Code::Protocol, "git's answer is damaged");
        Piece piece{.checkout = inProject(about->top), .commits = about->commits};
        for (auto kind = 0; kind < static_cast<int>(Kind::Unknown); ++kind)
            if (nameOf(static_cast<Kind>(kind)) == about->kind)
                piece.kind = static_cast<Kind>(kind);
        piece.start = about->start;
        piece.version = about->version.substr(0, longestTitle);
        piece.beneath = about->beneath.substr(0, longestTitle);
        piece.title = titleOf(piece, about->name, about->outside).substr(0, longestTitle);

        // A branch stays the same piece when it is checked out.
        const auto kind = nameOf(piece.kind == Kind::Head ? Kind::Branch : piece.kind);
        auto key = std::string(kind) + '\0' + about->key + '\0' + about->top + about->outside;
        while (!m_ids.insert(piece.id = digest::sha256(key).substr(0, 7)).second)
            key += '\0';
        piece.folder = m_folder + '/' + piece.id;
        if (piece.kind == Kind::Unknown) {
            piece.problem = text::trim(m_found.readIfFile(number + "/problem").substr(0, longestTitle));
            return piece;
        }
        if (!S_ISREG(TRY(m_found.find(number + "/paths")).mode))
            return std::nullopt;

        const auto changed = TRY(pathsIn(number + "/paths", piece.checkout));
        piece.paths = changed;
        if (S_ISREG(TRY(m_found.find(number + "/counted")).mode)) {
            const auto counted = TRY(pathsIn(number + "/counted", piece.checkout));
            std::erase_if(piece.paths,
                          [&](const auto& path) { return !std::ranges::binary_search(counted, path); });
        }
        auto layers = m_trees.context.workspace.lower;
        TRY(keepSide(number + "/old", piece, piece.before(), changed, layers));
        TRY(keepSide(number + "/new", piece, piece.after(), changed, layers));
        for (const auto& path : changed)
            TRY(followLineEnds(piece, path));
        return piece;
    }

    /// Git checks a file out with the line ends of its settings, which the user's own file need not have.
    Result<> followLineEnds(const Piece& piece, const std::string& path)
    {
        const auto endOfFirstLine = [](std::string_view text) {
            const auto end = text.find('\n');
            return end == std::string_view::npos || diff::isBinary(text) ? ""
                   : end > 0 && text[end - 1] == '\r'                    ? "\r\n"
                                                                         : "\n";
        };
        auto before = TRY(tree::Tree::ofFolder(piece.before(), nullptr));
        const std::string gits = endOfFirstLine(before.readIfFile(path));
        const std::string users = gits.empty() ? "" : endOfFirstLine(m_trees.base.readIfFile(path));
        if (users.empty() || users == gits)
            return {};
        for (const auto& side : {piece.before(), piece.after()}) {
            const auto text = TRY(tree::Tree::ofFolder(side, nullptr)).readIfFile(path);
            if (endOfFirstLine(text) != gits)
                continue;
            std::string converted;
            for (std::size_t at = 0, end = 0; at < text.size(); at = end + gits.size()) {
                end = std::min(text.find(gits, at), text.size());
                converted.append(text, at, end - at).append(end < text.size() ? users : "");
            }
            TRY(sys::writeFileAt(AT_FDCWD, side + '/' + path, converted));
        }
        return {};
    }

    Result<std::vector<std::string>> pathsIn(const std::string& list, const std::string& checkout)
    {
        auto bytes = TRY(m_found.read(list, TRY(m_found.find(list)), largestPathList));
        auto paths = TRY(m_trees.worker.ask(jobs::ListPaths{std::move(bytes)}));
        for (auto& path : paths) {
            path = sys::joinPath(checkout, path);
            if (!tree::isPlainPath(path))
                return fail(Error::Code::Protocol, "git names a file outside its repository");
        }
        std::ranges::sort(paths);
        return paths;
    }

    /// Makes one side a layer on top of `layers`, in which the paths that the side lacks are deleted.
    Result<> keepSide(const std::string& side, const Piece& piece, const std::string& layer,
                      const std::vector<std::string>& paths, std::vector<std::string>& layers)
    {
        if (!S_ISDIR(TRY(m_found.find(side)).mode))
            return fail(Error::Code::Protocol, "git's answer is damaged");
        const auto place = piece.checkout.empty() ? layer : layer + '/' + piece.checkout;
        TRY(sys::removeTree(layer));
        TRY(sys::makeFolders(sys::parentPath(place), 0755));
        TRY(check(::rename((m_out + '/' + side).c_str(), place.c_str()), "keeping the files of", piece.id));

        layers.insert(layers.begin(), layer);
        auto merged = TRY(tree::Tree::ofLayers(layers, m_trees.context.locked.get()));
        auto root = TRY(tree::Root::at(layer, nullptr));
        for (const auto& path : paths) {
            if (TRY(merged.find(path)).mode == 0 || root.stat(path))
                continue;
            for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
                const auto above = path.substr(0, slash);
                ::mkdirat(TRY(root.folder(sys::parentPath(above))), sys::baseName(above).c_str(), 0755);
            }
            TRY(tree::makeWhiteout(TRY(root.folder(sys::parentPath(path))), sys::baseName(path)));
        }
        return matchFolderModes(root, paths, {layers.begin() + 1, layers.end()});
    }

    /// Git has no modes for folders, so none may pass for a change.
    Result<> matchFolderModes(tree::Root& root, const std::vector<std::string>& paths,
                              const std::vector<std::string>& below)
    {
        auto lower = TRY(tree::Tree::ofLayers(below, m_trees.context.locked.get()));
        std::set<std::string> folders;
        for (const auto& path : paths)
            for (auto folder = sys::parentPath(path); !folder.empty() && folders.insert(folder).second;)
                folder = sys::parentPath(folder);
        for (const auto& folder : folders)
            if (const auto own = root.folder(folder); own) {
                const auto mode = TRY(lower.find(folder)).mode;
                ::fchmod(*own, S_ISDIR(mode) ? (mode & 0777) | 0700 : 0755);
            }
        return {};
    }

    /// A submodule of a worktree belongs where the project has that submodule.
    std::string inProject(const std::string& top) const
    {
        std::string outer = m_project;
        for (const auto& checkout : m_checkouts.all)
            if (checkout.isLinked() && tree::isBeneath(top, checkout.files) &&
                !checkout.gitFolder.contains("/modules/"))
                outer = checkout.files;
        const auto path = tree::isBeneath(top, outer) ? top.substr(outer.size() + 1) : "";
        return tree::isPlainPath(path) && std::ranges::none_of(text::split(path, '/'), git::isDotGit) ? path
                                                                                                      : "";
    }

    std::string shortName(const std::string& path) const
    {
        const auto near = std::filesystem::path(path).lexically_relative(m_project).string();
        const auto& home = m_trees.context.workspace.options.home;
        const auto far = !home.empty() && tree::isBeneath(path, home) ? '~' + path.substr(home.size()) : path;
        return near.starts_with("../../") ? far : near;
    }

    /// `outside` is the top of a repository that does not lie in the project, or empty.
    std::string titleOf(const Piece& piece, const std::string& name, const std::string& outside) const
    {
        const auto folder = shortName(name);
        const auto place = outside.empty() ? piece.checkout : shortName(outside);
        const auto in = place.empty() ? "" : " in " + place;
        switch (piece.kind) {
        case Kind::Head:
        case Kind::Branch:
            return (name.starts_with("HEAD of ") ? "the commits of a detached HEAD"
                                                 : "the commits of " + name) +
                   in;
        case Kind::Ref:
            return "the ref " + name + in;
        case Kind::Stash:
            return "the stash \"" + name + '"' + in;
        case Kind::Staged:
            return "what is staged" + (name.empty() || name == m_project ? in : " in " + folder);
        case Kind::Worktree:
            return "the worktree " + folder;
        case Kind::Files:
            return "the files of " + folder;
        case Kind::Pulled:
        case Kind::Unknown:
            break;
        }
        return name == m_project ? "the project's repository" : "the repository " + folder;
    }

    review::Trees& m_trees;
    const std::string& m_project;
    const Checkouts& m_checkouts;
    std::string m_folder;
    std::string m_out;
    tree::Tree m_found;
    std::set<std::string> m_ids;
};

/// Those with a review stay, for their undo and for what the user has seen and said of them.
void dropOtherPieces(const std::string& folder, const std::vector<Piece>& pieces)
{
    const auto opened = sys::openFolder(folder);
    if (!opened)
        return;
    for (const auto& entry : sys::listFolder(opened->get()).value_or(std::vector<sys::FolderEntry>()))
        if (std::ranges::count(pieces, entry.name, &Piece::id) == 0 &&
            !sys::exists(folder + '/' + entry.name + "/review"))
            ignore(sys::removeTree(folder + '/' + entry.name));
}

} // namespace

Result<std::vector<Piece>> search(review::Trees& trees, const Checkouts& checkouts, const std::string& folder,
                                  const Inspect& inspect)
{
    auto found = [&]() -> Result<std::vector<Piece>> {
        if (checkouts.all.empty())
            return std::vector<Piece>();
        Inspection inspection{trees.context.workspace, {}, folder + "/found", commandFor(trees, checkouts)};
        std::ranges::copy_if(checkouts.all, std::back_inserter(inspection.worktrees),
                             [](const Checkout& checkout) { return !checkout.stored.empty(); });
        TRY(sys::removeTree(inspection.out));
        TRY(sys::makeFolders(inspection.out));
        TRY(inspect(inspection));
        auto written = TRY(tree::Tree::ofFolder(inspection.out, nullptr));
        return PieceReader(trees, checkouts, folder, inspection.out, std::move(written)).run();
    }();
    dropOtherPieces(folder, found.value_or(std::vector<Piece>()));
    return found;
}

} // namespace paddock::git_work
