#include "tests/ui/window/window_test.h"

#include "core/base/sys/files.h"
#include "core/policy/model/blueprint.h"
#include "core/policy/model/keys.h"
#include "ui/kit/theme.h"
#include "ui/policy/form.h"

#include <QComboBox>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QTest>
#include <set>
#include <unistd.h>

namespace paddock::test {
namespace {

TEST(PolicyForm, HasAFieldForEveryKeyOfTheParser)
{
    std::set<std::string> parsed;
    const auto addParts = [&](const std::string& key, std::span<const std::string_view> parts) {
        for (const auto part : parts)
            parsed.insert(key + std::string(part));
    };
    addParts("", policy::blueprintKeys);
    parsed.erase("setup_network");
    addParts("repositories/", std::array<std::string_view, 3>{"url", "commit", "target"});
    for (const auto& key : policy::keys()) {
        parsed.emplace(key.name);
        if (key.about->kind == api::PolicyKey::Kind::Records)
            for (const auto& part : partsOf(*key.about))
                parsed.insert(std::string(key.name) + '/' + part.name);
        for (const auto choice :
             key.shape == policy::Key::Shape::One ? key.choices : std::vector<std::string_view>())
            parsed.insert(std::string(key.name) + '=' + std::string(choice));
    }
    for (const auto& key : std::set(parsed))
        if (key.starts_with("network."))
            parsed.insert("setup_" + key);

    std::set<std::string> offered;
    for (const auto& section : ui::PolicyForm::sections(true))
        for (const auto& field : section.fields) {
            offered.insert(field.key.toStdString());
            for (const auto& option : field.options)
                offered.insert((field.key + '=' + option.value).toStdString());
            for (const auto& part : field.parts)
                if (field.kind == ui::FormField::Kind::Records)
                    offered.insert((field.key + '/' + part.key).toStdString());
        }
    EXPECT_EQ(offered, parsed);
}

class PolicyEditing : public WindowTest {
protected:
    QDialog& editor() { return dialog("Policy of"); }
    QDialog& openEditor()
    {
        openWindow({.folder = projectPath()});
        click(window(), "Edit the policy");
        present(editor());
        return editor();
    }

    static void section(QWidget& root, const QString& title)
    {
        auto& list = named<QListWidget>(root, "Sections");
        clickRow(list, list.indexFromItem(list.findItems(title, Qt::MatchExactly).value(0)));
    }

    static void append(QWidget& root, const QString& field, const QString& text)
    {
        auto& box = named<QPlainTextEdit>(root, field);
        QTest::keyClick(&box, Qt::Key_End, Qt::ControlModifier);
        for (const QChar letter : text)
            letter == '\n' ? QTest::keyClick(&box, Qt::Key_Return) : QTest::keyClicks(&box, letter);
    }

    /// By the keyboard, as a user would.
    static void choose(QWidget& root, const QString& field, const QString& option)
    {
        QTest::keyClicks(&named<QComboBox>(root, field), option);
    }

    static void save(QWidget& root)
    {
        click(root, "Save");
        ASSERT_TRUE(until([&] { return !wordsIn(root).contains("Not saved yet"); }))
            << wordsIn(root).toStdString();
    }

    QJsonValue call(const QString& method, QJsonObject params = {})
    {
        params["context"] = m_daemon.context();
        return m_daemon.call(method, params);
    }
    std::string textOfLayer(const char* layer)
    {
        return call("policy.read", {{"layer", layer}})["text"].toString().toStdString();
    }
    bool isTrusted() { return call("policy.inspect")["trusted"].toBool(); }
    void writeTrusted(const std::string& text)
    {
        m_daemon.project().write("paddock.toml", text);
        call("policy.trust", {{"digest", call("policy.inspect")["digest"]}});
    }
};

TEST_F(PolicyEditing, ASaveKeepsTheUsersFileAndTrustAndReachesARunningSandbox)
{
    writeTrusted("\xef\xbb\xbf# Ours\r\n[network]\r\ndefault = 'deny' # strict\r\nallow = [\r\n  "
                 "'api.example.test', # the API\r\n]");
    openOn("box", "sleep 600");
    openTab("Policy");
    click(window(), "Edit the policy");
    auto& form = editor();
    append(form, "Allowed hosts", "\ndocs..example");
    ASSERT_TRUE(says(form, "Allowed hosts: ")) << wordsIn(form).toStdString();
    EXPECT_FALSE(find<QAbstractButton>(form, "Save")->isEnabled());
    screenshot(form, "policy-fault");

    named<QPlainTextEdit>(form, "Allowed hosts").setPlainText("api.example.test\ndocs.example.test");
    section(form, "Limits");
    fill(form, "Memory", "1G");
    fill(form, "Would this be allowed?", "http://docs.example.test/guide");
    ASSERT_TRUE(says(form, "Decided by: allow docs.example.test (paddock.toml line 6)"))
        << wordsIn(form).toStdString();
    EXPECT_TRUE(says(form, "At once, in running sandboxes too\nMore access: "));
    EXPECT_TRUE(says(form, "At a sandbox's next start\nThe sandbox may use 1G of memory."));
    section(form, "Network");
    screenshot(form, "policy-editor");
    const QJsonObject fetch{
        {"sandbox", "box"}, {"capture", true}, {"command", QJsonArray{"curl", "-sf", "docs.example.test"}}};
    call("sandbox.exec", fetch);
    EXPECT_EQ(m_site.connections(), 0);

    save(form);
    EXPECT_EQ(m_daemon.project().read("paddock.toml"),
              "\xef\xbb\xbf# Ours\r\n[network]\r\ndefault = 'deny' # strict\r\nallow = [\r\n  "
              "'api.example.test', # the API\r\n"
              "  \"docs.example.test\",\r\n]\r\n\r\n[limits]\r\nmemory = \"1G\"");
    EXPECT_TRUE(isTrusted());
    call("sandbox.exec", fetch);
    EXPECT_EQ(m_site.connections(), 1);
    click(form, "Close");
    waitForDialogToClose();
    EXPECT_TRUE(hasRow("Rules", R"(^Memory \| 1G )"));

    m_daemon.project().write("paddock.toml", "network.allow = ['other.example.test']\n");
    openTab("Terminal");
    openTab("Policy");
    click(window(), "Trust");
    click(dialog("Trust this"), "Trust");
    waitForDialogToClose();
    EXPECT_TRUE(hasRow("Rules", R"(^Allowed hosts \| other.example.test )"));
}

TEST_F(PolicyEditing, AFileThatChangedMeanwhileIsNeitherOverwrittenNorTrusted)
{
    writeTrusted("network.deny = ['a.test']\n");
    auto& form = openEditor();
    append(form, "Denied hosts", "\nmine.test");
    const std::string theirs = "network.deny = ['a.test', 'theirs.test'] # pulled\nenv.pass = ['*']\n";
    m_daemon.project().write("paddock.toml", theirs);
    click(form, "Save");
    ASSERT_TRUE(says(form, "has changed since it was read"));
    EXPECT_EQ(m_daemon.project().read("paddock.toml"), theirs);
    click(form, "Close");
    click(dialog("Discard your"), "Cancel");

    click(form, "Apply my changes");
    ASSERT_TRUE(says(form, "you have not trusted"));
    EXPECT_TRUE(says(form, "When you save and trust it"));
    EXPECT_FALSE(wordsIn(form).contains("No longer"));
    screenshot(form, "policy-untrusted");
    save(form);
    EXPECT_EQ(m_daemon.project().read("paddock.toml"),
              "network.deny = ['a.test', 'theirs.test', \"mine.test\"] # pulled\nenv.pass = ['*']\n");
    EXPECT_FALSE(isTrusted());
    click(form, "Trust");
    click(dialog("Trust this"), "Trust");
    EXPECT_TRUE(until([&] { return !wordsIn(form).contains("you have not trusted"); }));
    EXPECT_TRUE(isTrusted());
}

TEST_F(PolicyEditing, ASaveTrustsNoUnseenDockerfileAndFollowsNoLinkOutOfTheProject)
{
    const auto saveShared = [&](const char* text) {
        const QJsonValue digest = call("policy.read", {{"layer", "repository"}})["digest"];
        return call("policy.save", {{"layer", "repository"}, {"text", text}, {"digest", digest}})["trusted"]
                   .toBool() &&
               isTrusted();
    };
    m_daemon.project().write("Dockerfile", "FROM scratch\n");
    EXPECT_TRUE(saveShared("[blueprints.a]\n"));
    EXPECT_FALSE(saveShared("[blueprints.a]\ndockerfile = 'Dockerfile'\n"));
    writeTrusted(m_daemon.project().read("paddock.toml"));
    EXPECT_TRUE(saveShared("[blueprints.a]\ndockerfile = 'Dockerfile'\nlimits.cpus = 1\n"));

    const TempFolder elsewhere;
    const std::string mine = elsewhere.write("mine.toml", "# mine\n", 0640);
    must(sys::removeTree(m_daemon.project().path("paddock.toml")));
    for (const auto& link :
         {m_daemon.project().path("paddock.toml"), m_daemon.places().config + "/paddock.toml"})
        ASSERT_EQ(::symlink(mine.c_str(), link.c_str()), 0);
    QJsonObject params{{"context", m_daemon.context()},
                       {"layer", "repository"},
                       {"text", "# new\n"},
                       {"digest", call("policy.read", {{"layer", "global"}})["digest"]}};
    EXPECT_THAT(m_daemon.tryCall("policy.save", params).error().message(), HasSubstr("leaves the project"));
    params["layer"] = "global";
    m_daemon.call("policy.save", params);
    EXPECT_EQ(elsewhere.read("mine.toml"), "# new\n");
    EXPECT_EQ(must(sys::statAt(AT_FDCWD, mine)).st_mode & 0777, 0640);
}

TEST_F(PolicyEditing, ABlueprintIsMadeWithEveryKindOfField)
{
    auto& form = openEditor();
    click(form, "New blueprint");
    fill(dialog("New blueprint"), "Name", "c i");
    click(dialog("New blueprint"), "Add");
    EXPECT_TRUE(says(dialog("New blueprint"), "cannot be a name"));
    fill(dialog("New blueprint"), "Name", "ci");
    click(dialog("New blueprint"), "Add");
    append(form, "Set-up steps", "echo made > built");
    screenshot(form, "policy-blueprint");
    section(form, "Network");
    click(form, "npm");
    fill(form, "Ports of your", "5432, 6379");
    section(form, "Requests");
    for (const auto& [number, action] : {std::pair{QString("1"), "Deny"}, {QString("2"), "Make"}}) {
        click(form, "Add a rule");
        fill(form, "Host of rule " + number, "api.example.test");
        choose(form, "Action of rule " + number, action);
    }
    fill(form, "Status of rule 2", "201");
    click(form, "Move up rule 2");
    fill(form, "Would this be allowed?", "post https://api.example.test/send");
    EXPECT_TRUE(says(form, "It gets a made-up reply")) << wordsIn(form).toStdString();
    screenshot(form, "policy-requests");
    section(form, "Variables");
    click(form, "Add a variable");
    fill(form, "Name of variable 1", "CI");
    fill(form, "Value of variable 1", "yes");
    section(form, "Secrets");
    click(form, "Add a secret");
    fill(form, "Variable inside", "UNSET_TOKEN");
    click(form, "Start without it");
    section(form, "General");
    choose(form, "Help programs", "No");
    click(form, "Show");
    ASSERT_TRUE(says(form, "Name the hosts"));
    screenshot(form, "policy-secrets");
    fill(form, "Hosts that may get it", "other.example.test");
    save(form);
    EXPECT_EQ(textOfLayer("project"), R"(version = 1

[blueprints.ci]
setup = ["echo made > built"]
env.set.CI = "yes"
network.host_ports = [5432, 6379]
network.presets = ["npm"]
system.rename_fix = false

[[blueprints.ci.network.http]]
host = "api.example.test"
action = "mock"
status = 201

[[blueprints.ci.network.http]]
host = "api.example.test"
action = "deny"

[[blueprints.ci.secrets]]
env = "UNSET_TOKEN"
hosts = ["other.example.test"]
optional = true
)");
    click(form, "Remove blueprint");
    save(form);
    EXPECT_EQ(textOfLayer("project"), "version = 1\n");
}

TEST_F(PolicyEditing, SettingsMendsABrokenFileAndChoosesTheTheme)
{
    must(sys::replaceFile(m_daemon.places().config + "/paddock.toml", "# mine\r\nfiles.hide = ['a'"));
    openWindow();
    click(window(), "Settings");
    ASSERT_TRUE(windowSays("The form needs valid TOML"));
    click(window(), "Show");
    append(window(), "Text of the file", "]\n");
    section(window(), "Files");
    append(window(), "Hidden files", "\nb");
    click(window(), "Add a folder");
    fill(window(), "Your folder of", "/usr/share");
    choose(window(), "What to try", "Path");
    fill(window(), "Would this be allowed?", "src/b");
    EXPECT_TRUE(windowSays("Decided by: hide b (global settings line 2)"));
    screenshot(window(), "settings");
    QTest::keyClick(&named<QPlainTextEdit>(window(), "Hidden files"), Qt::Key_S, Qt::ControlModifier);
    EXPECT_TRUE(until([&] {
        return textOfLayer("global") ==
               "# mine\r\nfiles.hide = ['a', \"b\"]\r\n\r\n[[files.mounts]]\r\nsource = \"/usr/share\"\r\n";
    })) << textOfLayer("global");

    choose(window(), "Theme", "Dark");
    EXPECT_TRUE(ui::theme::isDark());
    screenshot(window(), "settings-dark");
}

TEST_F(PolicyEditing, TheWindowAsksBeforeItClosesOnUnsavedChanges)
{
    openWindow();
    click(window(), "Settings");
    section(window(), "Files");
    append(window(), "Hidden files", "b");
    ASSERT_TRUE(windowSays("When you save"));
    EXPECT_FALSE(window().close());
    click(dialog("Discard your changes?"), "Discard");
    EXPECT_TRUE(until([&] { return !window().isVisible(); }));
}

TEST_F(PolicyEditing, FromASandboxItAnswersForThatAgentAndLeavesTheWindowFree)
{
    must(sys::makeFolders(m_daemon.places().config + "/agents"));
    must(sys::replaceFile(m_daemon.places().config + "/agents/a.toml",
                          "command = ['cat']\nhosts = ['api.example.test']\n"));
    openOn("box", {}, {{"agent", "a"}, {"command", QJsonArray{}}});
    openTab("Policy");
    click(window(), "Edit the policy");
    present(editor());
    EXPECT_FALSE(editor().isModal());
    fill(editor(), "Would this be allowed?", "api.example.test");
    EXPECT_TRUE(says(editor(), "Decided by: allow api.example.test"));
    fill(editor(), "Would this be allowed?", "other.example.test");
    EXPECT_TRUE(says(editor(), "It must ask you"));
}

TEST_F(PolicyEditing, WhatItForetellsIsWhatASandboxFinds)
{
    const TempFolder data;
    const QString home = qEnvironmentVariable("HOME");
    const auto inData = [&](const char* name) { return QString::fromStdString(data.write(name, "x")); };
    for (const char* name : {".env", ".env.test", "keys/a", "db/1.sql"})
        m_daemon.project().write(name, "x");
    must(sys::replaceFile(home.toStdString() + "/diary", "x"));
    writeTrusted(
        "[files]\nhide = ['keys']\nreveal = ['.env.test']\nread_only = ['db/**']\nmounts = [{ source = '" +
        data.path("in") + "' }, { source = '" + data.path("copy") +
        "', mode = 'copy' }]\n"
        "[network]\ndefault = 'deny'\nallow = ['*.example.test']\ndeny = ['other.example.test']\n"
        "http = [{ host = 'api.example.test', methods = ['GET'], action = 'allow' }]\n[commands]\ndeny = "
        "['ls -l']\n");
    const QStringList paths{"README.md",     ".env",         ".env.test",      "keys/a",
                            "db/1.sql",      inData("in/a"), inData("copy/a"), inData("out/a"),
                            home + "/diary", "/usr/bin/env", "/etc/shadow"};
    m_daemon.run("box", "sleep 600");
    const auto finds = [&](const QString& script) {
        const auto result =
            call("sandbox.exec",
                 {{"sandbox", "box"}, {"capture", true}, {"command", QJsonArray{"sh", "-c", script}}});
        return result["exit_code"].toInt(-1) == 0;
    };
    const auto verdictOn = [&](const char* kind, const QJsonValue& subject) {
        return call("policy.preview", {{kind, subject}})["answer"]["verdict"].toString();
    };
    QStringList foretold;
    for (const auto& path : paths) {
        foretold << verdictOn("path", path);
        EXPECT_EQ(foretold.last(), !finds("test -e " + path)  ? "hidden"
                                   : finds("echo >> " + path) ? "write"
                                                              : "read")
            << path.toStdString();
    }
    for (const QString request :
         {"GET http://docs.example.test/", "GET http://other.example.test/", "GET http://203.0.113.10/",
          "GET http://api.example.test/a", "POST http://api.example.test/a"}) {
        foretold << verdictOn("host", request);
        EXPECT_EQ(foretold.last(), finds("curl -sf -X " + request) ? "allow" : "deny")
            << request.toStdString();
    }
    for (const QString command : {"ls", "/bin/ls -l"}) {
        foretold << verdictOn("command", QJsonArray::fromStringList(command.split(' ')));
        EXPECT_EQ(foretold.last(), finds(command) ? "allow" : "deny") << command.toStdString();
    }
    EXPECT_EQ(foretold.join(' '), "write hidden write hidden read read write hidden hidden read hidden allow "
                                  "deny deny allow deny allow deny");
    EXPECT_FALSE(
        m_daemon.tryCall("policy.preview", {{"context", m_daemon.context()}, {"host", "*.example.test"}}));
}

} // namespace
} // namespace paddock::test
