#include "core/files/secret_scan/finder.h"
#include "core/files/workspace/findings.h"

#include <gtest/gtest.h>
#include <random>

namespace paddock::test {
namespace {

using workspace::Finding;
using Samples = std::initializer_list<std::pair<const char*, const char*>>;

/// Each "§" becomes made-up letters, so that no scanner takes this file for a leak.
std::string filled(std::string sample)
{
    for (std::size_t at = 0; (at = sample.find("§")) != std::string::npos;)
        sample.replace(at, std::string_view("§").size(), "h4Tn8Wq2Zr6Yb1Kd9Mv3Xc7Lp5Gs0FjAe2Ru");
    return sample;
}

Finding findingOf(const char* name, const std::string& sample)
{
    return workspace::findingIn(name, filled(sample));
}

TEST(Findings, SecretsAreFoundInEveryFormat)
{
    for (const auto& [name, sample] :
         Samples{{".envrc", "export AWS_SECRET_ACCESS_KEY=§\n"},
                 {"prod.env", "MAILGUN_KEY=§"},
                 {"prod.env", "A=1\r\nDB_PASS='hunter22'\r\n"},
                 {"prod.env", "\xef\xbb\xbfJWT_SECRET=not-so-random"},
                 {"prod.env", "# OLD_TOKEN=§\n"},
                 {"prod.env", "TOKEN=${TOKEN:-§}"},
                 {"prod.env", "ANYTHING=ghp_§"},
                 {"prod.env", "DATABASE_URL=postgres://app:hunter22@db.internal/app"},
                 {"prod.env", "HOOK=https://hooks.slack.com/services/T0/B0/§"},
                 {"a.tfvars", "db_password = \"correct horse battery\""},
                 {"a.tfstate", R"({"a":1,"attributes":{"password":"hunter22","x":null}})"},
                 {"local.json", "{\n  \"clientSecret\":\n    \"§\"\n}"},
                 {"local.json", R"({"apiKeys": ["§"]})"},
                 {"local.json", R"({"Db": "Server=a;Password=hunter22;Encrypt=true"})"},
                 {"local.json", R"({"url": "https://a.test/x?access_token=§&b=1"})"},
                 {"auth.json", R"({"auths": {"r.test": {"auth": "§=="}}})"},
                 {"account.json", R"({"private_key": "-----BEGIN PRIVATE KEY-----\n§\n"})"},
                 {"secrets.yml", "production:\n  secret_key_base: 9f2c4e7a1b8d3f60a5c9e2b7d4f81a36\n"},
                 {"values.yaml", "password: |\n  hunter22\n"},
                 {"pod.yaml", "- name: DB_PASSWORD\n  value: hunter22\n"},
                 {"kubeconfig", "users:\n- user:\n    token: §\n"},
                 {"credentials", "[default]\naws_secret_access_key = a/§+b\n"},
                 {"app.toml", "api_key = '3f2a9c1e-7b4d-4e8a-9c2f-1a6b8d3e5f70'"},
                 {"a.xml", "<server><password>hunter22</password></server>"},
                 {"a.config", R"(<add key="ClearTextPassword" value="hunter22" />)"},
                 {"a.plist", "<key>API_KEY</key>\n<string>§</string>"},
                 {"logins", "machine a.test login me password hunter22\n"},
                 {"redis.conf", "port 6379\nrequirepass hunter22\n"},
                 {"calls.http", "GET /\nAuthorization: Bearer §\n"},
                 {"config/master.key", "9f2c4e7a1b8d3f60a5c9e2b7d4f81a36\n"},
                 {"secrets/db", "hunter22\n"},
                 {"token.txt", "§\n"},
                 {".vault_pass", "hunter22\n"},
                 {"deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\n§\n"},
                 {"backup.asc", "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n§\n"},
                 {"release.jks", "\xfe\xed\xfe\xed"},
                 {"uv.lock", "source = { registry = \"https://me:§@a.test\" }\n"},
                 {"notes.md", "Mine is sk-ant-api03-§.\n"},
                 {".env.example", "API_KEY=§\n"}})
        EXPECT_GE(findingOf(name, sample), Finding::Password) << name << ": " << sample;

    std::string wide = "\xff\xfe";
    for (const char letter : std::string_view("password=hunter22\r\n"))
        wide.append({letter, '\0'});
    EXPECT_EQ(findingOf("windows.ini", wide), Finding::Password);
}

TEST(Findings, OrdinaryFilesHoldNone)
{
    for (const auto& [name, sample] : Samples{
             {"notes.local", "port = 3000\nmax_tokens = 100000000\ntoken_url = https://a.test/token\n"},
             {".envrc", "use flake\nexport TOKEN=$(pass show a)\nexport API_KEY=\"$OTHER\"\nPWD=/home/me\n"},
             {".npmrc", "//r.test/:_authToken=${NPM_TOKEN}\nalways-auth=true\n"},
             {"dev.env",
              "API_KEY=\nSECRET=changeme\nTOKEN=<yours>\nPASSWORD=your-password\nKEY_FILE=a.pem\n"},
             {"dev.env", "GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\nCOMMIT=§\nPUBLIC_KEY=§\n"},
             {"compose.yml",
              "POSTGRES_PASSWORD: postgres\nURL: postgres://app:app@db/app\nsecrets:\n  - db\n"},
             {"database.yml", "password:\nhost: localhost\npassword: <%= ENV['DB_PASSWORD'] %>\n"},
             {"ci.yml", "token: ${{ secrets.TOKEN }}\nkey: cache-§\nid-token: write\nsecret: db-login\n"},
             {"package.json", R"({"generate-password": "1.7.1", "registry-auth-token": "^5.0.1"})"},
             {"package-lock.json", R"({"node_modules/js-tokens": {"integrity": "sha512-§=="}})"},
             {"Podfile.lock", "  FirebaseAuth: 9f2c4e7a1b8d3f60a5c9e2b7d4f81a369f2c4e7a\n"},
             {"hashes.json", R"({"src/auth": "§", "token.js": "§"})"},
             {"secrets/.gitignore", "*.txt\n"},
             {"en.json", R"({"password": "Password", "forgotPassword": "Forgot it?", "apiKey": "API key"})"},
             {"locales/fr.json", R"({"password": "mot de passe"})"},
             {"tokenizer.json", R"({"eos_token": "<|endoftext|>", "unk_token": "[UNK]"})"},
             {"schema.json", R"({"password": {"type": "string"}, "secret": null, "pass": true})"},
             {"nginx.conf", "proxy_pass http://app:3000;\nfastcgi_pass php:9000;\n"},
             {"remotes", "url = ssh://git@a.test/r.git\nurl = https://me@a.test/r.git\n"},
             {"cert.pem", "-----BEGIN CERTIFICATE-----\n§\n"},
             {"id.pub", "ssh-ed25519 § me@host\n"},
             {".revision", "9f2c4e7a1b8d3f60a5c9e2b7d4f81a369f2c4e7a\n"},
             {"README.md", "Set password: hunter22, or AKIAIOSFODNN7EXAMPLE.\n"},
             {"a.py", "password = read_password()\nif key.startswith('-----BEGIN PRIVATE KEY-----'): pass\n"},
             {"a.js", "const token = 'npm_config_user_agent_header'; let key = sha256Base64Digest2(x);\n"}})
        EXPECT_EQ(findingOf(name, sample), Finding::Nothing) << name << ": " << sample;
}

TEST(Findings, LoginsAndStoresAreFoundWithoutATellingName)
{
    for (const auto& [name, sample] :
         Samples{{".bundle/config", "BUNDLE_GEMS__A__TEST: \"me:hunter22\"\n"},
                 {".curlrc", "user = \"me:hunter22\"\n"},
                 {"a.json", R"j(["Bash(curl -s -u me:hunter22 a.test)"])j"},
                 {"a.json", R"j(["Bash(mysql -u me -phunter22)"])j"},
                 {"a.yml", "dsn: app:hunter22@tcp(db:3306)/app\n"},
                 {"a.properties", "url=jdbc:oracle:thin:scott/hunter22@db:1521/x\n"},
                 {"a.yml", "db: postgres://app:hun/ter22@db/app\n"},
                 {"a.yml", "command: redis-server --requirepass hunter22\n"},
                 {"a.yml", "command:\n  - --requirepass\n  - hunter22\n"},
                 {"a.yaml", "data:\n  db: aHVudGVy\nkind: Secret\n"},
                 {"jar", "# Netscape HTTP Cookie File\n.a.test\tTRUE\t/\tTRUE\t0\ts\tabc\n"},
                 {"export.csv", "name,note,password\r\nx,\"a, b\",hunter22\r\n"},
                 {"smart-lock.yml", "password: hunter22\n"},
                 {".vault_pass", "correct horse battery\n"},
                 {"a.cfg", "url=https://a.test/c?sv=2020&sig=§%3D\n"},
                 {"a.toml", "anything = \"§\"\n"},
                 {"a.yml", "list:\n  - §\n"},
                 {"a.json", R"({"rpc": "https://a.test/v3/9f2c4e7a1b8d3f60a5c9e2b7d4f81a36"})"},
                 {"a.ini", "mailer = 9f2c4e7a1b8d3f60a5c9e2b7d4f81a36\n"},
                 {"a.ini", "licence = 3f2a9c1e-7b4d-4e8a-9c2f-1a6b8d3e5f70\n"},
                 {"a.ini", "session_id = §\n"},
                 {"a.env", "MAPS=h4Tn8Wq2Zr6Yb1Kd\n"}})
        EXPECT_GE(findingOf(name, sample), Finding::Password) << name << ": " << sample;

    for (const bool zeroFirst : {false, true}) {
        std::string wide;
        for (const char letter : std::string_view("password=hunter22\r\n"))
            wide.append({zeroFirst ? '\0' : letter, zeroFirst ? letter : '\0'});
        EXPECT_EQ(findingOf("windows.ini", wide), Finding::Password);
    }
}

TEST(Findings, APasswordMayLookLikeAnything)
{
    for (const char* value : {"Longsummer", "\"Correct horse battery staple\"", "Über!pw", "yourHunter99",
                              "/Hunter-pw9", "^hunter22", "long/summer", "1.Hunter!"}) {
        EXPECT_EQ(findingOf("a.yml", std::string("password: ") + value), Finding::Password) << value;
        EXPECT_EQ(findingOf("a.env", std::string("DB_PASSWORD=") + value), Finding::Password) << value;
    }
    EXPECT_EQ(findingOf("a.env", "DB_PASSWORD='$hunter_pw'"), Finding::Password);
    EXPECT_EQ(findingOf("a.env", "DB_PASSWORD=\"$other_pw\""), Finding::Nothing);
}

TEST(Findings, NearlyEveryRandomWordInSettingsIsFound)
{
    std::mt19937 random(7);
    const std::string_view letters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/";
    for (const std::size_t kinds : {16, 36, 62, 64}) {
        int found = 0;
        for (int round = 0; round < 1000; ++round) {
            std::string line = "mailer: ";
            for (int at = 0; at < 32; ++at)
                line += letters[random() % kinds];
            found += findingOf("a.yml", line) != Finding::Nothing ? 1 : 0;
        }
        EXPECT_GE(found, 950) << kinds;
    }
}

TEST(Findings, WhatOnlyMentionsASecretOrIsKnownToBePublicIsNone)
{
    for (const auto& [name, sample] : Samples{
             {"package.json",
              R"({"scripts":{"db:password":"node r.js"},"dependencies":{"secure-password":"next"}})"},
             {"pyproject.toml", "[project.scripts]\nset-password = \"app.cli:reset\"\n"},
             {"en.json", R"({"password":"password is required","confirmPassword":"confirm"})"},
             {"form.json", R"({"password":"password is required","newPassword":"Passwort"})"},
             {"openapi.yaml", "api_key: apiKeyAuth\n"},
             {"routes.yaml", "forgot_password: auth/forgot\n"},
             {"values.yaml", "existingSecret: my-db-1234567\nsecretKey: postgres-password\n"},
             {"vocab.json", R"({"password":123456,"pass":12})"},
             {"results.json", R"({"pass":"passed","pwd":"src/app"})"},
             {"schema.json", R"({"nextToken":"NextPageTokenV2","accessToken":"AccessTokenType"})"},
             {"README", "Password: see the wiki\n"},
             {"notes.txt", "reset password: send mail first\nPassword: in the safe\n"},
             {"a.csv", "word,token,password\na,b,\n"},
             {"a.yaml",
              "kind: ConfigMap\ndata:\n  a: hello\n---\nkind: Secret\ndata:\n  b: {{ .Values.b }}\n"},
             {"a.yml",
              "user: app:staff\nrun: docker run -u app:staff mysql -p3306:3306\nurl: http://a:3000/@vite\n"},
             {"a.yml", "uses: a/b@9f2c4e7a1b8d3f60a5c9e2b7d4f81a369f2c4e7a\nrev: "
                       "9f2c4e7a1b8d3f60a5c9e2b7d4f81a369f2c4e7a\n"},
             {"a.json",
              R"({"projectId":"§","id":"3f2a9c1e-7b4d-4e8a-9c2f-1a6b8d3e5f70","hashes":["§","§"]})"},
             {"a.json",
              R"({"logo":"data:image/png;base64,§","main":"assets/§.js","a":"getUserByIdAndOrgIdForApiV2"})"},
             {"a.yml", "ca: |\n  -----BEGIN CERTIFICATE-----\n  §\n  -----END CERTIFICATE-----\nssh: "
                       "ssh-ed25519 AAAAC3Nza§\n"},
             {"a.yml",
              "a: ENC[AES256_GCM,data:§,iv:§]\nb: /nix/store/§-a/bin\nc: Meta-Llama-3-70B-Instruct-Q4_K_M\n"},
             {"a.config", R"(<add key="ClientId" value="§" />)"}})
        EXPECT_EQ(findingOf(name, sample), Finding::Nothing) << name << ": " << sample;
}

TEST(Findings, SourceFilesAreOnlySuspected)
{
    for (const auto& [name, sample] : Samples{{"a.py", "SECRET_KEY = '§'\n"},
                                              {"a.go", "// ghp_§\n"},
                                              {"a.php", "['password' => '§']\n"},
                                              {"b.sh", "curl -H 'Authorization: Bearer §' a.test\n"},
                                              {"a.sh", "export API_TOKEN=§\n"},
                                              {"bin/deploy", "#!/bin/sh\ncurl https://me:§@a.test\n"}})
        EXPECT_EQ(findingOf(name, sample), Finding::KeyInSource) << name << ": " << sample;
}

TEST(Findings, ATokenIsFoundWhereverItStands)
{
    std::mt19937 random(4);
    for (int round = 0; round < 500; ++round) {
        std::string before;
        for (auto words = random() % 6; words > 0; --words)
            before += std::string(random() % 30, 'a') + ' ';
        const auto found =
            secret_scan::findTokens(before + "AKIA" + "Q7ZK2LW9XV4TB6NC" + std::string(random() % 3, '\n'));
        ASSERT_EQ(found.size(), 1U) << before;
        EXPECT_EQ(found[0].at, before.size());
        EXPECT_EQ(found[0].size, 20U);
    }
}

TEST(Stripping, OnlyTheSecretGoes)
{
    for (const auto& [sample, rest] :
         Samples{{"user=me\r\npassword=hunter22\r\nport=1", "user=me\r\npassword=\r\nport=1"},
                 {"password = two, words #3\n", "password = \n"},
                 {R"({"env": {"TOKEN": "a\"§", "B": "c"}})", R"({"env": {"TOKEN": "", "B": "c"}})"},
                 {R"(["--api-key", "§", "-v"])", R"(["--api-key", "", "-v"])"},
                 {"index-url = https://me:hunter22@a.test/simple\n", "index-url = https://a.test/simple\n"},
                 {R"("Server=a;Password=hunter22", "b")", R"("Server=a;Password=", "b")"},
                 {R"({"url": "https://a.test/s/§/mcp"})", R"({"url": "https://a.test/s//mcp"})"},
                 {"command: redis --requirepass hunter22\n", "command: redis --requirepass \n"},
                 {R"j(["Bash(curl -u me:§ a)", "Bash(mysql -p§)"])j",
                  R"j(["Bash(curl -u  a)", "Bash(mysql )"])j"},
                 {"<id>a</id><password>hunter22</password>", "<id>a</id><password></password>"}})
        EXPECT_EQ(secret_scan::withoutSecrets(filled(sample), secret_scan::Cut::Value), rest);
    EXPECT_EQ(secret_scan::withoutSecrets(
                  filled("a=1\n//r.test/:_authToken=§\nregistry=https://me:§@r.test\n_auth=bWU6eA=="),
                  secret_scan::Cut::Line),
              "a=1\nregistry=https://r.test\n");
}

TEST(Stripping, ASecretWithNoClearEndIsNotCutOut)
{
    for (const char* sample :
         {"password=hunter22\\\n  more\n", "password: |\n  hunter22\n  more\n", R"(tokens = ["§", "other"])",
          R"({"password": 12345678})", "-----BEGIN PRIVATE KEY-----\n§\n"})
        EXPECT_EQ(secret_scan::withoutSecrets(filled(sample), secret_scan::Cut::Value), std::nullopt)
            << sample;
}

} // namespace
} // namespace paddock::test
