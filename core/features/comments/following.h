#pragma once

#include "core/features/comments/comment_book.h"
#include "core/supervisor/sandboxes/files.h"

/// Finding a comment's lines again. Each is traced from the file that it was written on, so it comes back
/// with its lines after a rewind. For the sandbox's strand.
namespace paddock::comments {

/// The comments with their lines as they are at a point. Notes in the book where files have moved.
Result<std::vector<api::Comment>> followAll(supervisor::Files& files, CommentBook& book,
                                            const std::string& point);

/// The new or the old side of a file, whether or not it has a change. Empty if there is no such file.
Result<std::string> sideOf(supervisor::Files& files, const std::string& work, const std::string& path,
                           bool isOld);

} // namespace paddock::comments
