#include "core/files/workspace/file_kinds.h"

#include "core/base/text/words.h"
#include "core/files/git/patterns.h"

#include <algorithm>
#include <unordered_map>

namespace paddock::workspace {
namespace {

using NameList = std::initializer_list<std::string_view>;

bool isListed(std::string_view name, NameList names)
{
    return std::ranges::find(names, name) != names.end();
}

bool anyFolder(std::string_view path, bool (*test)(std::string_view name))
{
    for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/')) {
        if (test(path.substr(0, slash)))
            return true;
        path.remove_prefix(slash + 1);
    }
    return false;
}

bool isSample(std::string_view name)
{
    const auto marks = {".example", ".sample", ".template", ".dist", ".defaults"};
    return std::ranges::any_of(marks, [&](const char* ending) { return name.ends_with(ending); });
}

const std::unordered_map<std::string, FileKind>& kindsByEnding()
{
    static const auto kinds = [] {
        std::unordered_map<std::string, FileKind> made;
        const auto add = [&](FileKind kind, std::string_view endings) {
            for (auto& ending : text::split(endings, ' '))
                made.emplace(std::move(ending), kind);
        };
        add(FileKind::Opaque, "png jpg jpeg gif webp avif ico bmp tif tiff psd pdf mp3 mp4 mov mkv webm wav "
                              "ogg flac ttf otf woff "
                              "woff2 eot xz bz2 zst 7z jar war whl deb rpm apk iso o a so ko obj "
                              "lib dll exe dylib rlib "
                              "rmeta class pyc wasm pch gch mo npy npz pt onnx safetensors gguf parquet");
        add(FileKind::Source,
            "c h cc cpp cxx hh hpp hxx inl cu m mm s asm rs go zig nim d v sv vhd java kt kts scala groovy "
            "gradle "
            "clj cljs cs fs vb swift dart py pyi pyx ipynb rb rake erb php pl pm lua r jl ex exs erl hrl hs "
            "ml "
            "mli elm lisp el scm js jsx mjs cjs ts tsx mts cts vue svelte astro html htm css scss sass less "
            "svg "
            "sh bash zsh fish ps1 bat cmd awk tcl sql proto graphql gql sol tf nix cmake mk bzl dts dtsi f90 "
            "pas tex");
        add(FileKind::Source,
            "vim pp cr rkt ss cl cljc adb ads f f03 f95 for cob vala hx gd glsl hlsl wgsl metal purs re res "
            "ino pxd "
            "coffee sbt psm1 vbs jsp cshtml razor twig hbs ejs pug j2 liquid haml slim styl qml y l m4 ac am "
            "thrift prisma move cairo vy lean mojo odin gleam t xs ksh csh nu sas");
        add(FileKind::Archive, "zip tar gz tgz");
        add(FileKind::Text, "md mdx rst adoc org log out csv tsv jsonl ndjson diff patch po pot xlf arb "
                            "strings resx map snap "
                            "sum pub crt cer sig sha1 sha256 sha512 md5");
        return made;
    }();
    return kinds;
}

bool isToolSettings(std::string_view path)
{
    static const git::Patterns patterns(text::split(
        ".npmrc .yarnrc .yarnrc.yml bunfig.toml package.json pnpm-workspace.yaml deno.json "
        ".pypirc pip.conf pip.ini uv.toml poetry.toml pyproject.toml setup.cfg tox.ini pipfile "
        "requirements*.txt "
        ".condarc environment.yml gradle.properties local.properties settings.xml pom.xml nuget.config "
        "cargo.toml "
        "**/.cargo/config **/.cargo/config.toml **/.bundle/config .gemrc composer.json .bazelrc *.bazelrc "
        "docker-compose*.yml docker-compose*.yaml compose*.yml compose*.yaml database.yml "
        "application*.properties "
        "application*.yml application*.yaml appsettings*.json .mcp.json mcp.json **/.claude/settings*.json "
        "**/.gemini/settings.json **/.codex/config.toml opencode.json .aider.conf.yml **/.vscode/*.json "
        ".gitmodules .lfsconfig hgrc **/.sl/config **/.jj/repo/config.toml **/.dvc/config* branch.conf",
        ' '));
    return patterns.match(text::lowerAscii(path), false).value_or(false);
}

} // namespace

FileKind fileKindOf(std::string_view path)
{
    const auto name = path.substr(path.rfind('/') + 1);
    const auto dot = name.rfind('.');
    const auto& kinds = kindsByEnding();
    if (const auto known =
            kinds.find(dot == std::string_view::npos ? "" : text::lowerAscii(name.substr(dot + 1)));
        known != kinds.end())
        return known->second;
    // Google's two files hold keys that are made to be shipped in an app.
    if (name.starts_with("Dockerfile") || name.starts_with("Makefile") ||
        isListed(name, {"GNUmakefile", "Kconfig", "Kbuild", "CMakeLists.txt", "Containerfile", "Gemfile",
                        "Rakefile", "Podfile", "Vagrantfile", "Jenkinsfile", "justfile", "Justfile", "BUILD",
                        "BUILD.bazel", "meson.build", "google-services.json", "GoogleService-Info.plist"}))
        return FileKind::Source;
    if (hasKeyName(name))
        return FileKind::Key;
    if (name.ends_with(".lock") || name.ends_with(".lockfile") || name.ends_with(".lock.json") ||
        isListed(name,
                 {"package-lock.json", ".package-lock.json", "npm-shrinkwrap.json", "packages-lock.json",
                  "pnpm-lock.yaml", "conda-lock.yml", "pylock.toml", ".terraform.lock.hcl",
                  "Package.resolved", "Manifest.toml", "maven_install.json", "project.assets.json"}))
        return FileKind::Listing;
    if (name == "debug.keystore")
        return FileKind::Opaque;
    if (isSample(name) || name.contains(".example.") || name.contains(".sample.") ||
        anyFolder(path, [](std::string_view folder) {
            return isListed(folder, {"locale", "locales", "i18n", "l10n", "lang", "translations"});
        }))
        return FileKind::Text;
    return isToolSettings(path) ? FileKind::ToolSettings : FileKind::Settings;
}

bool hasKeyName(std::string_view name)
{
    const auto endings = {".pem", ".key", ".p8", ".ppk", ".der", "_rsa", "_ed25519", "_key"};
    return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); }) ||
           name.starts_with("id_rsa") || name.starts_with("id_ed25519");
}

bool hasSecretName(std::string_view name)
{
    return ((name == ".env" || name.starts_with(".env.")) && !isSample(name)) || name.ends_with(".p12") ||
           name.ends_with(".pfx") || name.ends_with(".tfstate") ||
           (name.contains(".tfstate.") && name.ends_with(".backup")) ||
           isListed(name, {"pgpass.conf", ".netrc", "_netrc", ".pgpass", ".htpasswd"});
}

bool hasLoginName(std::string_view name)
{
    return isListed(name, {".git-credentials", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk",
                           "id_ed25519_sk"});
}

Region regionNamed(std::string_view name)
{
    if (isListed(name, {"node_modules", "site-packages", "dist-packages", "bower_components", ".pnpm-store"}))
        return Region::Packages;
    return isListed(name, {"__pycache__", ".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".next",
                           ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".angular", ".dart_tool",
                           ".stack-work", ".zig-cache", "dist-newstyle"})
               ? Region::Output
               : Region::Own;
}

Region regionNamedIfUntracked(std::string_view name)
{
    // People also keep checkouts of their own in folders with these names.
    if (isListed(name, {"vendor", "deps", "_deps", "Pods", "vcpkg_installed"}))
        return Region::Output;
    return name.starts_with("cmake-build-") || isListed(name, {"build", "_build", ".build", "dist", "out",
                                                               "target", "obj", "coverage", "venv", ".yarn"})
               ? Region::Output
               : Region::Own;
}

bool liesInPackages(std::string_view path)
{
    return anyFolder(path, [](std::string_view name) { return regionNamed(name) == Region::Packages; });
}

bool liesInTests(std::string_view path)
{
    return anyFolder(path, [](std::string_view name) {
        return isListed(name, {"test", "tests", "testing", "testdata", "__tests__", "spec", "fixtures",
                               "vendor", "third_party"});
    });
}

} // namespace paddock::workspace
