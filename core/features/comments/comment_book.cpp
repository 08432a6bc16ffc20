#include "core/features/comments/comment_book.h"

#include "core/api/types/codec.h"
#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::comments {
namespace {

constexpr const char* bookName = "comments.json";
constexpr std::size_t largestBook = 128 << 20;

} // namespace

Result<CommentBook> CommentBook::open(const std::string& workspaceFolder)
{
    const std::string own = workspaceFolder + "/comments";
    const std::string path = own + '/' + bookName;
    if (!sys::exists(path))
        return CommentBook{own};
    const auto json = text::decodeJson(TRY(sys::readFile(path, largestBook)));
    auto book = json ? api::decode<CommentBook>(*json) : fail(json.error());
    if (!book)
        return fail(Error::Code::State, path + " is damaged; move it away to go on without its comments");
    if (book->version > CommentBook().version)
        return fail(Error::Code::Unsupported, path + " was written by a newer Paddock; update this one");
    book->folder = own;
    return book;
}

Result<> CommentBook::save() const
{
    TRY(sys::makeFolders(folder));
    TRY(sys::replaceFile(folder + '/' + bookName, api::encodeText(*this)));
    for (const auto& entry : TRY(sys::listFolder(TRY(sys::openFolder(folder)).get())))
        if (!entry.name.starts_with(bookName) &&
            std::ranges::find(comments, entry.name, &StoredComment::content) == comments.end())
            ignore(sys::removeTree(folder + '/' + entry.name));
    return {};
}

Result<std::string> CommentBook::keep(std::string_view content) const
{
    auto hash = digest::sha256(content);
    TRY(sys::makeFolders(folder));
    if (!sys::exists(folder + '/' + hash))
        TRY(sys::replaceFile(folder + '/' + hash, content));
    return hash;
}

Result<std::string> CommentBook::contentOf(const StoredComment& stored) const
{
    return sys::readFile(folder + '/' + stored.content);
}

Result<StoredComment*> CommentBook::find(std::int64_t id)
{
    for (auto& stored : comments)
        if (stored.comment.id == id)
            return &stored;
    return fail(Error::Code::NotFound,
                "there is no comment " + std::to_string(id) + "; `paddock comments` lists them");
}

} // namespace paddock::comments
