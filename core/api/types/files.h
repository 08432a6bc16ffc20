#pragma once

#include "core/api/types/context.h"

/// Single files of a sandbox, read and written without a review.
namespace paddock::api {

constexpr std::size_t largestFilePiece = 8 << 20;

struct FileInSandbox {
    std::string sandbox;
    std::string path;
    std::optional<Context> context;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("path", path, required, "Absolute in the sandbox, or relative to the project");
        visit("context", context,
              "With it, a stopped sandbox is started. Without it, a stopped sandbox is the error `state`");
    }
};

struct FileUpload {
    static constexpr Method method{"file.upload", "Write a file in a sandbox, or a piece of one",
                                   "It makes missing folders, and records the event `upload`. Send a large "
                                   "file in pieces, with `append`."};
    FileInSandbox file;
    Bytes data;
    bool append = false;
    std::optional<unsigned> mode;

    void fields(auto& visit)
    {
        file.fields(visit);
        visit("data", data, required, "What to write");
        visit("append", append, "Add to the file instead of replacing what it holds");
        visit("mode", mode, Range{0, 0777},
              "Its permissions. Without it, a new file gets 0644 and an old one keeps its own");
    }

    struct Reply {
        std::string path;
        std::uint64_t size = 0;

        void fields(auto& visit)
        {
            visit("path", path, "Absolute in the sandbox");
            visit("size", size, "Of the whole file now");
        }
    };
};

struct FileDownload {
    static constexpr Method method{"file.download", "Read a piece of a file in a sandbox",
                                   "It records the event `download`."};
    FileInSandbox file;
    std::int64_t offset = 0;
    std::size_t length = largestFilePiece;

    void fields(auto& visit)
    {
        constexpr double largestOffset = 0x1p63 - 1024;
        file.fields(visit);
        visit("offset", offset, Range{0, largestOffset}, "Where the piece starts");
        visit("length", length, Range{0, largestFilePiece}, "The most bytes to read");
    }

    struct Reply {
        Bytes data;
        std::uint64_t size = 0;
        unsigned mode = 0;
        bool end = false;

        void fields(auto& visit)
        {
            visit("data", data, "The piece");
            visit("size", size, "Of the whole file");
            visit("mode", mode, "The file's permissions");
            visit("end", end, "Whether the piece reaches the end of the file");
        }
    };
};

enum class FolderEntryType { File, Folder, Link, Other };
constexpr auto namesOf(FolderEntryType)
{
    return std::array{"file", "folder", "link", "other"};
}

struct FolderEntry {
    std::string name;
    FolderEntryType type = FolderEntryType::Other;
    std::uint64_t size = 0;

    void fields(auto& visit)
    {
        visit("name", name);
        visit("type", type);
        visit("size", size, "In bytes");
    }
};

struct FileList {
    static constexpr Method method{"file.list", "List a folder in a sandbox",
                                   "A folder with more than 10,000 entries gives the error `limit`."};
    FileInSandbox file;

    void fields(auto& visit) { file.fields(visit); }
    using Reply = std::vector<FolderEntry>;
};

} // namespace paddock::api
