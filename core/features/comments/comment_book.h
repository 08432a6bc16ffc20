#pragma once

#include "core/api/types/comments.h"
#include "core/base/sys/result.h"

namespace paddock::comments {

struct StoredComment {
    api::Comment comment; ///< With the path and the lines that it was written on.
    std::string content;  ///< The hash of that file.
    std::string movedTo;  ///< Where the file was last found under another name, or empty.

    void fields(auto& visit)
    {
        visit("comment", comment);
        visit("content", content);
        visit("moved_to", movedTo);
    }
};

/// A moment at which the user had seen the sandbox's files.
struct Look {
    std::string point;     ///< Empty for the start.
    std::int64_t turn = 0; ///< The id of the last one that had ended.
    bool sentComments = false;

    void fields(auto& visit)
    {
        visit("point", point);
        visit("turn", turn);
        visit("sent_comments", sentComments);
    }
};

/// One sandbox's comments, in its workspace's folder. It is for the sandbox's strand.
struct CommentBook {
    static Result<CommentBook> open(const std::string& workspaceFolder);
    /// Also drops the contents that no comment names any more.
    Result<> save() const;

    /// Keeps a file as a comment saw it, and returns its hash.
    Result<std::string> keep(std::string_view content) const;
    Result<std::string> contentOf(const StoredComment& stored) const;
    Result<StoredComment*> find(std::int64_t id);

    std::string folder;
    int version = 1;
    std::int64_t lastId = 0;
    std::vector<StoredComment> comments;
    Look look;
    /// It stands in for `look` until another turn begins, so that looking at an answer does not take it away.
    std::optional<Look> earlierLook;

    void fields(auto& visit)
    {
        visit("version", version);
        visit("last_id", lastId);
        visit("comments", comments);
        visit("look", look);
        visit("earlier_look", earlierLook);
    }
};

} // namespace paddock::comments
